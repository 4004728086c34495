#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "clprintf2vk/translate.h"
#include "translator/ir/module.h"
#include "translator/spirv/editor.h"

namespace clprintf2vk {

/// Called with each function after each pass, so that tests can verify it.
using PassObserver = std::function<void(std::string_view pass, const ir::Function&)>;

/// Lowers the kernels of `input` into the empty `output`, with record markers for their printf
/// calls, and fills in the reflection and warnings of `result`.
void LowerKernels(std::span<const uint32_t> input, const TranslateOptions& options,
                  spirv::Editor& output, Translation& result, const PassObserver& observer = {});

}  // namespace clprintf2vk

#pragma once

#include "clprintf2vk/translate.h"
#include "translator/spirv/editor.h"

namespace clprintf2vk {

/// Applies the user's specialization constants as new defaults, and makes the module one that
/// Vulkan 1.2 takes: SPIR-V 1.3 to 1.5, with LocalSizeId turned into the WorkgroupSize constant.
void PrepareShader(spirv::Editor& module, const TranslateOptions& options);

}  // namespace clprintf2vk

#pragma once

#include "translator/spirv/editor.h"
#include "translator/spirv/module_index.h"

namespace clprintf2vk {

/// Keeps together the loads that make up one wide vector or struct in a translated kernel.
///
/// To save registers, NVIDIA 580 turns a sum of sixteen `float16` into a sum of their first
/// quarters, then of their second, and so on. Each cache line is then fetched four times, and an
/// H100 reads 0.9 TB/s instead of 3. It moves no load past a fence, and one of subgroup scope costs
/// no instruction. `index` is a snapshot of `module`.
void KeepWideLoadsTogether(spirv::Editor& module, const spirv::ModuleIndex& index);

}  // namespace clprintf2vk

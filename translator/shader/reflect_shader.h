#pragma once

#include <span>
#include <vector>

#include "clprintf2vk/reflection.h"
#include "translator/shader/shader_module.h"

namespace clprintf2vk {

/// Describes a compute entry point whose `functions` are given. Its parameters are its resources in
/// order of set and binding, and then the members of its push constants.
Kernel ReflectEntryPoint(const ShaderModule& module, const spirv::Instruction& entry_point,
                         std::span<const spirv::Id> functions);

std::vector<SpecConstant> ReflectSpecConstants(const ShaderModule& module);

}  // namespace clprintf2vk

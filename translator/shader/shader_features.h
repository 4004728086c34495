#pragma once

#include <span>
#include <string>
#include <vector>

#include "translator/shader/shader_module.h"

namespace clprintf2vk {

/// Kernel::features for the shader that is made of `functions`. Doubles and the memory of atomics
/// count only if this shader uses them. Its module's other capabilities stay declared when it runs,
/// so they all count.
std::vector<std::string> ShaderFeatures(const ShaderModule& module,
                                        std::span<const spirv::Id> functions);

}  // namespace clprintf2vk

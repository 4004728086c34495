#pragma once

#include "clprintf2vk/translate.h"
#include "translator/spirv/pruner.h"

namespace clprintf2vk {

/// A version number follows.
inline constexpr std::string_view kShaderDebugInfoSet = "NonSemantic.Shader.DebugInfo.";

/// Applies the user's specialization constants as new defaults, and makes the module one that
/// Vulkan 1.2 takes: SPIR-V 1.3 to 1.5, with LocalSizeId turned into the WorkgroupSize constant,
/// and without matrices of integers.
void PrepareShader(spirv::Editor& module, const TranslateOptions& options);

/// Removes the debug information of a module that declares SPV_KHR_relaxed_extended_instruction,
/// which Vulkan 1.2 and older SPIRV-Tools do not know. Nothing else can use that extension.
void RemoveRelaxedDebugInfo(const spirv::ModuleIndex& module, spirv::Pruner& pruner);

}  // namespace clprintf2vk

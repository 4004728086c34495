#pragma once

#include <span>
#include <vector>

#include "clprintf2vk/reflection.h"
#include "translator/shader/shader_module.h"

namespace clprintf2vk {

/// The kind, type and image of a UniformConstant variable whose pointee, or element, is `type`.
/// One that the runner cannot supply is a kOtherResource.
Parameter ReflectOpaque(const ShaderModule& module, spirv::Id variable,
                        const spirv::Instruction& type);

/// Two variables that an instruction may sample with. A combined texture is both.
struct SampledVariables {
  spirv::Id texture = 0;
  spirv::Id sampler = 0;
  bool needs_normalized = false;  ///< As in Sampling.
  bool compares = false;          ///< With a reference depth.

  auto operator<=>(const SampledVariables&) const = default;
};

/// Follows textures and samplers through calls. One that is a function's parameter counts as each
/// of the function's arguments.
std::vector<SampledVariables> FindSamplings(const ShaderModule& module,
                                            std::span<const spirv::Id> functions);

}  // namespace clprintf2vk

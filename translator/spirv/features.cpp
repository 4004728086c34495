#include "translator/spirv/features.h"

#include <set>

namespace clprintf2vk::spirv {
namespace {

using spv::Capability;

struct Requirement {
  Capability capability;
  const char* feature;
};

// From the Vulkan specification's table of SPIR-V capabilities. Where that accepts any one of
// several features, the one for storage buffers stands for all.
constexpr Requirement kRequirements[] = {
    {Capability::Float16, "shaderFloat16"},
    {Capability::Float64, "shaderFloat64"},
    {Capability::Int8, "shaderInt8"},
    {Capability::Int16, "shaderInt16"},
    {Capability::Int64, "shaderInt64"},
    {Capability::Int64Atomics, "shaderBufferInt64Atomics"},
    {Capability::AtomicFloat32AddEXT, "shaderBufferFloat32AtomicAdd"},
    {Capability::AtomicFloat64AddEXT, "shaderBufferFloat64AtomicAdd"},
    {Capability::AtomicFloat32MinMaxEXT, "shaderBufferFloat32AtomicMinMax"},
    {Capability::AtomicFloat64MinMaxEXT, "shaderBufferFloat64AtomicMinMax"},
    {Capability::StorageBuffer8BitAccess, "storageBuffer8BitAccess"},
    {Capability::UniformAndStorageBuffer8BitAccess, "uniformAndStorageBuffer8BitAccess"},
    {Capability::StoragePushConstant8, "storagePushConstant8"},
    {Capability::StorageBuffer16BitAccess, "storageBuffer16BitAccess"},
    {Capability::UniformAndStorageBuffer16BitAccess, "uniformAndStorageBuffer16BitAccess"},
    {Capability::StoragePushConstant16, "storagePushConstant16"},
    {Capability::PhysicalStorageBufferAddresses, "bufferDeviceAddress"},
    {Capability::VariablePointers, "variablePointers"},
    {Capability::VariablePointersStorageBuffer, "variablePointersStorageBuffer"},
    {Capability::VulkanMemoryModel, "vulkanMemoryModel"},
    {Capability::VulkanMemoryModelDeviceScope, "vulkanMemoryModelDeviceScope"},
    {Capability::WorkgroupMemoryExplicitLayoutKHR, "workgroupMemoryExplicitLayout"},
    {Capability::DotProductKHR, "shaderIntegerDotProduct"},
    {Capability::GroupNonUniform, "VK_SUBGROUP_FEATURE_BASIC_BIT"},
    {Capability::GroupNonUniformVote, "VK_SUBGROUP_FEATURE_VOTE_BIT"},
    {Capability::GroupNonUniformArithmetic, "VK_SUBGROUP_FEATURE_ARITHMETIC_BIT"},
    {Capability::GroupNonUniformBallot, "VK_SUBGROUP_FEATURE_BALLOT_BIT"},
    {Capability::GroupNonUniformShuffle, "VK_SUBGROUP_FEATURE_SHUFFLE_BIT"},
    {Capability::GroupNonUniformShuffleRelative, "VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT"},
    {Capability::GroupNonUniformClustered, "VK_SUBGROUP_FEATURE_CLUSTERED_BIT"},
    {Capability::GroupNonUniformQuad, "VK_SUBGROUP_FEATURE_QUAD_BIT"},
};

}  // namespace

std::vector<std::string> RequiredFeatures(std::span<const Capability> capabilities) {
  std::set<std::string> features;
  for (const Capability capability : capabilities) {
    for (const Requirement& requirement : kRequirements) {
      if (requirement.capability == capability) features.emplace(requirement.feature);
    }
  }
  return {features.begin(), features.end()};
}

}  // namespace clprintf2vk::spirv

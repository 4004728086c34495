#include "translator/spirv/features.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace clprintf2vk::spirv {
namespace {

using spv::Capability;
using spv::Op;

struct Requirement {
  Capability capability;
  const char* feature;
};

// From the Vulkan specification's table of SPIR-V capabilities.
constexpr Requirement kRequirements[] = {
    {Capability::Float16, "shaderFloat16"},
    {Capability::Float64, "shaderFloat64"},
    {Capability::Int8, "shaderInt8"},
    {Capability::Int16, "shaderInt16"},
    {Capability::Int64, "shaderInt64"},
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
    {Capability::StorageImageExtendedFormats, "shaderStorageImageExtendedFormats"},
    {Capability::StorageImageReadWithoutFormat, "shaderStorageImageReadWithoutFormat"},
    {Capability::StorageImageWriteWithoutFormat, "shaderStorageImageWriteWithoutFormat"},
    {Capability::ImageGatherExtended, "shaderImageGatherExtended"},
    {Capability::MinLod, "shaderResourceMinLod"},
    {Capability::SparseResidency, "shaderResourceResidency"},
    {Capability::GroupNonUniform, "VK_SUBGROUP_FEATURE_BASIC_BIT"},
    {Capability::GroupNonUniformVote, "VK_SUBGROUP_FEATURE_VOTE_BIT"},
    {Capability::GroupNonUniformArithmetic, "VK_SUBGROUP_FEATURE_ARITHMETIC_BIT"},
    {Capability::GroupNonUniformBallot, "VK_SUBGROUP_FEATURE_BALLOT_BIT"},
    {Capability::GroupNonUniformShuffle, "VK_SUBGROUP_FEATURE_SHUFFLE_BIT"},
    {Capability::GroupNonUniformShuffleRelative, "VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT"},
    {Capability::GroupNonUniformClustered, "VK_SUBGROUP_FEATURE_CLUSTERED_BIT"},
    {Capability::GroupNonUniformQuad, "VK_SUBGROUP_FEATURE_QUAD_BIT"},
};

// Either of a capability's two rows grants it.
constexpr Requirement kAtomicGrants[] = {
    {Capability::Int64Atomics, "shaderBufferInt64Atomics"},
    {Capability::Int64Atomics, "shaderSharedInt64Atomics"},
    {Capability::AtomicFloat32AddEXT, "shaderBufferFloat32AtomicAdd"},
    {Capability::AtomicFloat32AddEXT, "shaderSharedFloat32AtomicAdd"},
    {Capability::AtomicFloat64AddEXT, "shaderBufferFloat64AtomicAdd"},
    {Capability::AtomicFloat64AddEXT, "shaderSharedFloat64AtomicAdd"},
    {Capability::AtomicFloat32MinMaxEXT, "shaderBufferFloat32AtomicMinMax"},
    {Capability::AtomicFloat32MinMaxEXT, "shaderSharedFloat32AtomicMinMax"},
    {Capability::AtomicFloat64MinMaxEXT, "shaderBufferFloat64AtomicMinMax"},
    {Capability::AtomicFloat64MinMaxEXT, "shaderSharedFloat64AtomicMinMax"},
};

/// The features of which a capability needs one, if it needs any.
std::vector<std::string> Granters(Capability capability) {
  std::vector<std::string> features = RequiredFeatures({&capability, 1});
  for (const Requirement& grant : kAtomicGrants) {
    if (grant.capability == capability) features.emplace_back(grant.feature);
  }
  return features;
}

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

bool IsGranted(Capability capability, std::span<const std::string> features) {
  const std::vector<std::string> granters = Granters(capability);
  return granters.empty() || std::ranges::find_first_of(features, granters) != features.end();
}

bool IsAtomic(Op op) {
  return (op >= Op::OpAtomicLoad && op <= Op::OpAtomicXor) || op == Op::OpAtomicFlagTestAndSet ||
         op == Op::OpAtomicFlagClear || op == Op::OpAtomicFAddEXT || op == Op::OpAtomicFMinEXT ||
         op == Op::OpAtomicFMaxEXT;
}

size_t AtomicPointerPosition(Op op) {
  return op == Op::OpAtomicStore || op == Op::OpAtomicFlagClear ? 1 : 3;
}

std::string AtomicFeature(const AtomicKind& atomic) {
  if (!atomic.is_float && atomic.bits != 64) return "";
  const bool compares = atomic.op == Op::OpAtomicFMinEXT || atomic.op == Op::OpAtomicFMaxEXT;
  const char* operation = atomic.op == Op::OpAtomicFAddEXT ? "AtomicAdd"
                          : compares                       ? "AtomicMinMax"
                                                           : "Atomics";
  return fmt::format("shader{}{}{}{}", atomic.is_local ? "Shared" : "Buffer",
                     atomic.is_float ? "Float" : "Int", atomic.bits, operation);
}

void GrantCapabilities(std::span<const Capability> capabilities,
                       std::vector<std::string>& features) {
  for (const Capability capability : capabilities) {
    if (!IsGranted(capability, features)) features.push_back(Granters(capability)[0]);
  }
  std::ranges::sort(features);
}

}  // namespace clprintf2vk::spirv

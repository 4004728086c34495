#include "runner/vulkan/features.h"

#include "clprintf2vk/launch.h"
#include "clprintf2vk/target.h"

namespace clprintf2vk {
namespace vulkan {

FeatureChain::FeatureChain(const NameSet& offered) {
  const auto link = [&](auto& features, VkStructureType type, const char* extension = nullptr) {
    if (extension != nullptr && !offered.contains(extension)) return;
    features.sType = type;
    features.pNext = std::exchange(core_.pNext, &features);
  };
  link(vulkan11_, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES);
  link(vulkan12_, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
  link(dot_, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_INTEGER_DOT_PRODUCT_FEATURES_KHR,
       VK_KHR_SHADER_INTEGER_DOT_PRODUCT_EXTENSION_NAME);
  link(clock_, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CLOCK_FEATURES_KHR,
       VK_KHR_SHADER_CLOCK_EXTENSION_NAME);
  link(layout_, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR,
       VK_KHR_WORKGROUP_MEMORY_EXPLICIT_LAYOUT_EXTENSION_NAME);
  link(maintenance_, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_4_FEATURES_KHR,
       VK_KHR_MAINTENANCE_4_EXTENSION_NAME);
  link(atomic_add_, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT,
       VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME);
  link(atomic_min_, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_2_FEATURES_EXT,
       VK_EXT_SHADER_ATOMIC_FLOAT_2_EXTENSION_NAME);
  link(sizes_, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES_EXT,
       VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME);
  link(rejoining_,
       VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW_FEATURES_KHR,
       VK_KHR_SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW_EXTENSION_NAME);
  link(coherence_, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COHERENT_MEMORY_FEATURES_AMD,
       VK_AMD_DEVICE_COHERENT_MEMORY_EXTENSION_NAME);
}

std::vector<std::pair<const char*, VkBool32*>> FeatureChain::Features() {
#define CLPRINTF2VK_FEATURE(owner, name) \
  {                                      \
    #name, &(owner).name                 \
  }
  return {
      CLPRINTF2VK_FEATURE(core_.features, shaderFloat64),
      CLPRINTF2VK_FEATURE(core_.features, shaderInt64),
      CLPRINTF2VK_FEATURE(core_.features, shaderInt16),
      CLPRINTF2VK_FEATURE(core_.features, shaderStorageImageExtendedFormats),
      CLPRINTF2VK_FEATURE(core_.features, shaderStorageImageReadWithoutFormat),
      CLPRINTF2VK_FEATURE(core_.features, shaderStorageImageWriteWithoutFormat),
      CLPRINTF2VK_FEATURE(core_.features, shaderImageGatherExtended),
      CLPRINTF2VK_FEATURE(core_.features, shaderResourceMinLod),
      CLPRINTF2VK_FEATURE(core_.features, fragmentStoresAndAtomics),
      CLPRINTF2VK_FEATURE(core_.features, vertexPipelineStoresAndAtomics),
      CLPRINTF2VK_FEATURE(vulkan11_, storageBuffer16BitAccess),
      CLPRINTF2VK_FEATURE(vulkan11_, uniformAndStorageBuffer16BitAccess),
      CLPRINTF2VK_FEATURE(vulkan11_, storagePushConstant16),
      CLPRINTF2VK_FEATURE(vulkan11_, variablePointersStorageBuffer),
      CLPRINTF2VK_FEATURE(vulkan11_, variablePointers),
      CLPRINTF2VK_FEATURE(vulkan12_, storageBuffer8BitAccess),
      CLPRINTF2VK_FEATURE(vulkan12_, uniformAndStorageBuffer8BitAccess),
      CLPRINTF2VK_FEATURE(vulkan12_, storagePushConstant8),
      CLPRINTF2VK_FEATURE(vulkan12_, shaderBufferInt64Atomics),
      CLPRINTF2VK_FEATURE(vulkan12_, shaderSharedInt64Atomics),
      CLPRINTF2VK_FEATURE(vulkan12_, shaderFloat16),
      CLPRINTF2VK_FEATURE(vulkan12_, shaderInt8),
      CLPRINTF2VK_FEATURE(vulkan12_, scalarBlockLayout),
      CLPRINTF2VK_FEATURE(vulkan12_, uniformBufferStandardLayout),
      CLPRINTF2VK_FEATURE(vulkan12_, shaderSubgroupExtendedTypes),
      CLPRINTF2VK_FEATURE(vulkan12_, subgroupBroadcastDynamicId),
      CLPRINTF2VK_FEATURE(vulkan12_, timelineSemaphore),
      CLPRINTF2VK_FEATURE(vulkan12_, bufferDeviceAddress),
      CLPRINTF2VK_FEATURE(vulkan12_, vulkanMemoryModel),
      CLPRINTF2VK_FEATURE(vulkan12_, vulkanMemoryModelDeviceScope),
      CLPRINTF2VK_FEATURE(dot_, shaderIntegerDotProduct),
      CLPRINTF2VK_FEATURE(clock_, shaderSubgroupClock),
      CLPRINTF2VK_FEATURE(clock_, shaderDeviceClock),
      CLPRINTF2VK_FEATURE(layout_, workgroupMemoryExplicitLayout),
      CLPRINTF2VK_FEATURE(layout_, workgroupMemoryExplicitLayoutScalarBlockLayout),
      CLPRINTF2VK_FEATURE(layout_, workgroupMemoryExplicitLayout8BitAccess),
      CLPRINTF2VK_FEATURE(layout_, workgroupMemoryExplicitLayout16BitAccess),
      CLPRINTF2VK_FEATURE(maintenance_, maintenance4),
      CLPRINTF2VK_FEATURE(atomic_add_, shaderBufferFloat32Atomics),
      CLPRINTF2VK_FEATURE(atomic_add_, shaderBufferFloat32AtomicAdd),
      CLPRINTF2VK_FEATURE(atomic_add_, shaderBufferFloat64Atomics),
      CLPRINTF2VK_FEATURE(atomic_add_, shaderBufferFloat64AtomicAdd),
      CLPRINTF2VK_FEATURE(atomic_add_, shaderSharedFloat32Atomics),
      CLPRINTF2VK_FEATURE(atomic_add_, shaderSharedFloat32AtomicAdd),
      CLPRINTF2VK_FEATURE(atomic_add_, shaderSharedFloat64Atomics),
      CLPRINTF2VK_FEATURE(atomic_add_, shaderSharedFloat64AtomicAdd),
      CLPRINTF2VK_FEATURE(atomic_add_, shaderImageFloat32Atomics),
      CLPRINTF2VK_FEATURE(atomic_add_, shaderImageFloat32AtomicAdd),
      CLPRINTF2VK_FEATURE(atomic_min_, shaderBufferFloat32AtomicMinMax),
      CLPRINTF2VK_FEATURE(atomic_min_, shaderBufferFloat64AtomicMinMax),
      CLPRINTF2VK_FEATURE(atomic_min_, shaderSharedFloat32AtomicMinMax),
      CLPRINTF2VK_FEATURE(atomic_min_, shaderSharedFloat64AtomicMinMax),
      CLPRINTF2VK_FEATURE(sizes_, subgroupSizeControl),
      CLPRINTF2VK_FEATURE(sizes_, computeFullSubgroups),
      CLPRINTF2VK_FEATURE(rejoining_, shaderSubgroupUniformControlFlow),
      CLPRINTF2VK_FEATURE(coherence_, deviceCoherentMemory),
  };
#undef CLPRINTF2VK_FEATURE
}

}  // namespace vulkan

std::vector<std::string> MaskableFeatures() {
  std::vector<std::string> names(std::begin(vulkan::kExtensions), std::end(vulkan::kExtensions));
  for (const auto& [name, value] : vulkan::FeatureChain({}).Features()) names.emplace_back(name);
  for (const auto& [name, bit] : vulkan::kSubgroupOperations) names.emplace_back(name);
  for (const std::string_view name : QuirkNames()) names.emplace_back(name);
  return names;
}

}  // namespace clprintf2vk

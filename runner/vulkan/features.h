#pragma once

#include <vulkan/vulkan.h>

#include <set>
#include <string>
#include <utility>
#include <vector>

// The extensions, features and subgroup operations that are used if a device has them.

namespace clprintf2vk::vulkan {

using NameSet = std::set<std::string, std::less<>>;

inline constexpr const char* kExtensions[] = {
    VK_KHR_SHADER_NON_SEMANTIC_INFO_EXTENSION_NAME,
    VK_KHR_SHADER_INTEGER_DOT_PRODUCT_EXTENSION_NAME,
    VK_KHR_SHADER_CLOCK_EXTENSION_NAME,
    VK_KHR_WORKGROUP_MEMORY_EXPLICIT_LAYOUT_EXTENSION_NAME,
    VK_KHR_MAINTENANCE_4_EXTENSION_NAME,
    VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME,
    VK_EXT_SHADER_ATOMIC_FLOAT_2_EXTENSION_NAME,
    VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME,
    VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME,
    VK_KHR_SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW_EXTENSION_NAME,
    VK_AMD_DEVICE_COHERENT_MEMORY_EXTENSION_NAME,
};

#define CLPRINTF2VK_BIT(bit) {#bit, bit}
inline constexpr std::pair<const char*, VkSubgroupFeatureFlags> kSubgroupOperations[] = {
    CLPRINTF2VK_BIT(VK_SUBGROUP_FEATURE_BASIC_BIT),
    CLPRINTF2VK_BIT(VK_SUBGROUP_FEATURE_VOTE_BIT),
    CLPRINTF2VK_BIT(VK_SUBGROUP_FEATURE_ARITHMETIC_BIT),
    CLPRINTF2VK_BIT(VK_SUBGROUP_FEATURE_BALLOT_BIT),
    CLPRINTF2VK_BIT(VK_SUBGROUP_FEATURE_SHUFFLE_BIT),
    CLPRINTF2VK_BIT(VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT),
    CLPRINTF2VK_BIT(VK_SUBGROUP_FEATURE_CLUSTERED_BIT),
    CLPRINTF2VK_BIT(VK_SUBGROUP_FEATURE_QUAD_BIT),
};
#undef CLPRINTF2VK_BIT

/// The feature structures that a device knows, linked for querying or enabling.
class FeatureChain {
 public:
  /// `offered` holds the device's extensions.
  explicit FeatureChain(const NameSet& offered);
  FeatureChain(const FeatureChain&) = delete;
  FeatureChain& operator=(const FeatureChain&) = delete;

  VkPhysicalDeviceFeatures2* head() { return &core_; }

  /// Every feature that a compute shader or the validation layer may use.
  std::vector<std::pair<const char*, VkBool32*>> Features();

 private:
  VkPhysicalDeviceFeatures2 core_{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
  VkPhysicalDeviceVulkan11Features vulkan11_{};
  VkPhysicalDeviceVulkan12Features vulkan12_{};
  VkPhysicalDeviceShaderIntegerDotProductFeaturesKHR dot_{};
  VkPhysicalDeviceShaderClockFeaturesKHR clock_{};
  VkPhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR layout_{};
  VkPhysicalDeviceMaintenance4FeaturesKHR maintenance_{};
  VkPhysicalDeviceShaderAtomicFloatFeaturesEXT atomic_add_{};
  VkPhysicalDeviceShaderAtomicFloat2FeaturesEXT atomic_min_{};
  VkPhysicalDeviceSubgroupSizeControlFeaturesEXT sizes_{};
  VkPhysicalDeviceShaderSubgroupUniformControlFlowFeaturesKHR rejoining_{};
  VkPhysicalDeviceCoherentMemoryFeaturesAMD coherence_{};
};

}  // namespace clprintf2vk::vulkan

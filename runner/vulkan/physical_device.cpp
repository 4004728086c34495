#include "runner/vulkan/physical_device.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <sstream>
#include <utility>

#include "clprintf2vk/fail.h"

namespace clprintf2vk::vulkan {
namespace {

constexpr const char* kExtensions[] = {
    VK_KHR_SHADER_NON_SEMANTIC_INFO_EXTENSION_NAME,
    VK_KHR_SHADER_INTEGER_DOT_PRODUCT_EXTENSION_NAME,
    VK_KHR_SHADER_CLOCK_EXTENSION_NAME,
    VK_KHR_WORKGROUP_MEMORY_EXPLICIT_LAYOUT_EXTENSION_NAME,
    VK_KHR_MAINTENANCE_4_EXTENSION_NAME,
    VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME,
    VK_EXT_SHADER_ATOMIC_FLOAT_2_EXTENSION_NAME,
    VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME,
    VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME,
};

/// The runner's own code needs these, whatever the kernel does.
constexpr const char* kBaselineFeatures[] = {"shaderInt64", "bufferDeviceAddress"};

#define CLPRINTF2VK_BIT(bit) {#bit, bit}
constexpr std::pair<const char*, VkSubgroupFeatureFlags> kSubgroupOperations[] = {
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
  explicit FeatureChain(const PhysicalDevice& device) {
    const auto link = [&](auto& features, VkStructureType type, const char* extension = nullptr) {
      if (extension != nullptr && !device.Has(extension)) return;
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
  }
  FeatureChain(const FeatureChain&) = delete;
  FeatureChain& operator=(const FeatureChain&) = delete;

  VkPhysicalDeviceFeatures2* head() { return &core_; }

  /// Every feature that a compute shader or the validation layer may use.
  std::vector<std::pair<const char*, VkBool32*>> Features() {
#define CLPRINTF2VK_FEATURE(owner, name) \
  {                                      \
    #name, &(owner).name                 \
  }
    return {
        CLPRINTF2VK_FEATURE(core_.features, shaderFloat64),
        CLPRINTF2VK_FEATURE(core_.features, shaderInt64),
        CLPRINTF2VK_FEATURE(core_.features, shaderInt16),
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
        CLPRINTF2VK_FEATURE(atomic_min_, shaderBufferFloat32AtomicMinMax),
        CLPRINTF2VK_FEATURE(atomic_min_, shaderBufferFloat64AtomicMinMax),
        CLPRINTF2VK_FEATURE(atomic_min_, shaderSharedFloat32AtomicMinMax),
        CLPRINTF2VK_FEATURE(atomic_min_, shaderSharedFloat64AtomicMinMax),
        CLPRINTF2VK_FEATURE(sizes_, subgroupSizeControl),
    };
#undef CLPRINTF2VK_FEATURE
  }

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
};

struct DeviceType {
  VkPhysicalDeviceType type;
  const char* name;
};

/// Worst first.
constexpr DeviceType kDeviceTypes[] = {
    {VK_PHYSICAL_DEVICE_TYPE_OTHER, "other"},
    {VK_PHYSICAL_DEVICE_TYPE_CPU, "CPU"},
    {VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU, "virtual GPU"},
    {VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU, "integrated GPU"},
    {VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU, "discrete GPU"},
};

std::optional<uint32_t> FindComputeQueue(VkPhysicalDevice device) {
  uint32_t count = 0;
  vkGetPhysicalDeviceQueueFamilyProperties(device, &count, nullptr);
  std::vector<VkQueueFamilyProperties> families(count);
  vkGetPhysicalDeviceQueueFamilyProperties(device, &count, families.data());
  for (uint32_t i = 0; i < count; ++i) {
    if ((families[i].queueFlags & VK_QUEUE_COMPUTE_BIT) != 0) return i;
  }
  return std::nullopt;
}

/// The float widths that may be given a float control. Widths that are not independent must agree.
std::set<uint32_t> WidthsWith(VkShaderFloatControlsIndependence independence, bool half,
                              bool single, bool wide) {
  if (independence != VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL) half = wide = half && wide;
  if (independence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE) {
    half = wide = single = single && wide;
  }
  std::set<uint32_t> widths;
  if (half) widths.insert(16);
  if (single) widths.insert(32);
  if (wide) widths.insert(64);
  return widths;
}

bool NameMatches(const PhysicalDevice& device, std::string_view wanted) {
  const auto same = [](unsigned char a, unsigned char b) {
    return std::tolower(a) == std::tolower(b);
  };
  // Mesa's Vulkan driver for CPUs is known as lavapipe, but reports the name of its back end.
  if (std::ranges::equal(wanted, std::string_view("lavapipe"), same)) wanted = "llvmpipe";
  const std::string_view name = device.name();
  return wanted.empty() || !std::ranges::search(name, wanted, same).empty();
}

}  // namespace

PhysicalDevice::PhysicalDevice(VkPhysicalDevice handle, std::span<const std::string> masked)
    : handle_(handle), queue_family_(FindComputeQueue(handle)) {
  vkGetPhysicalDeviceProperties(handle_, &core_);
  vkGetPhysicalDeviceMemoryProperties(handle_, &memory_);
  if (core_.apiVersion >= VK_API_VERSION_1_2) QueryCapabilities();
  for (const std::string& name : masked) offered_.erase(name);
  target_ = DescribeTarget();
  for (const std::string& name : masked) {
    if (const std::optional<Quirk> quirk = QuirkNamed(name)) target_.Set(*quirk, false);
  }
}

void PhysicalDevice::QueryCapabilities() {
  const auto list_extensions = [&](uint32_t* count, VkExtensionProperties* items) {
    return vkEnumerateDeviceExtensionProperties(handle_, nullptr, count, items);
  };
  for (const auto& extension :
       Enumerate<VkExtensionProperties>("vkEnumerateDeviceExtensionProperties", list_extensions)) {
    const std::string_view name = extension.extensionName;
    if (std::ranges::count(kExtensions, name) != 0) offered_.emplace(name);
  }

  FeatureChain chain(*this);
  vkGetPhysicalDeviceFeatures2(handle_, chain.head());
  for (const auto& [name, value] : chain.Features()) {
    if (*value == VK_TRUE) offered_.emplace(name);
  }

  VkPhysicalDeviceProperties2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &vulkan11_};
  vulkan11_ = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES, &vulkan12_};
  vulkan12_.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES;
  vulkan12_.pNext = Has("subgroupSizeControl") ? &subgroup_sizes_ : nullptr;
  subgroup_sizes_ = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES_EXT};
  vkGetPhysicalDeviceProperties2(handle_, &all);
  for (const auto& [name, bit] : kSubgroupOperations) {
    if ((vulkan11_.subgroupSupportedOperations & bit) != 0) offered_.emplace(name);
  }
}

bool PhysicalDevice::CanRequireSubgroupSize(uint32_t size) const {
  return Has("subgroupSizeControl") &&
         (subgroup_sizes_.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT) != 0 &&
         size >= subgroup_sizes_.minSubgroupSize && size <= subgroup_sizes_.maxSubgroupSize;
}

Target PhysicalDevice::DescribeTarget() const {
  const VkPhysicalDeviceVulkan12Properties& has = vulkan12_;
  Target target{.is_portable = false,
                .limits = {.subgroup_size = subgroup_size(),
                           .push_constant_bytes = limits().maxPushConstantsSize,
                           .preserves_subnormals = WidthsWith(
                               has.denormBehaviorIndependence, has.shaderDenormPreserveFloat16,
                               has.shaderDenormPreserveFloat32, has.shaderDenormPreserveFloat64),
                           .preserves_signed_zero_inf_nan =
                               WidthsWith(VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL,
                                          has.shaderSignedZeroInfNanPreserveFloat16,
                                          has.shaderSignedZeroInfNanPreserveFloat32,
                                          has.shaderSignedZeroInfNanPreserveFloat64),
                           .rounds_to_nearest = WidthsWith(
                               has.roundingModeIndependence, has.shaderRoundingModeRTEFloat16,
                               has.shaderRoundingModeRTEFloat32, has.shaderRoundingModeRTEFloat64),
                           .rounds_toward_zero = WidthsWith(
                               has.roundingModeIndependence, has.shaderRoundingModeRTZFloat16,
                               has.shaderRoundingModeRTZFloat32, has.shaderRoundingModeRTZFloat64)},
                .quirks = QuirksOf({.vendor_id = core_.vendorID,
                                    .device_id = core_.deviceID,
                                    .driver_id = has.driverID,
                                    .driver_info = has.driverInfo,
                                    .device_name = core_.deviceName,
                                    .subgroup_size = subgroup_size()})};
  FeatureChain chain(*this);
  for (const auto& [name, value] : chain.Features()) {
    if (!Has(name)) target.missing_features.emplace(name);
  }
  for (const auto& [name, bit] : kSubgroupOperations) {
    if (!Has(name)) target.missing_features.emplace(name);
  }
  return target;
}

int PhysicalDevice::Rank() const {
  const auto* found = std::ranges::find(kDeviceTypes, core_.deviceType, &DeviceType::type);
  return found == std::end(kDeviceTypes) ? 0 : static_cast<int>(found - kDeviceTypes);
}

DeviceInfo PhysicalDevice::Describe() const {
  DeviceInfo info{.name = std::string(name()),
                  .type = kDeviceTypes[Rank()].name,
                  .driver = fmt::format("{} {}", std::string_view(vulkan12_.driverName),
                                        std::string_view(vulkan12_.driverInfo)),
                  .api_version = fmt::format("{}.{}.{}", VK_API_VERSION_MAJOR(core_.apiVersion),
                                             VK_API_VERSION_MINOR(core_.apiVersion),
                                             VK_API_VERSION_PATCH(core_.apiVersion))};
  for (const char* feature : kBaselineFeatures) {
    if (!Has(feature)) info.problem = fmt::format("it lacks the feature {}", feature);
  }
  if (!queue_family_) info.problem = "it has no compute queue";
  if (core_.apiVersion < VK_API_VERSION_1_2) info.problem = "it does not support Vulkan 1.2";
  return info;
}

OwnedDevice PhysicalDevice::Open() const {
  FeatureChain chain(*this);
  for (const auto& [name, value] : chain.Features()) *value = Has(name) ? VK_TRUE : VK_FALSE;
  std::vector<const char*> extensions;
  for (const char* extension : kExtensions) {
    if (Has(extension)) extensions.push_back(extension);
  }
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueFamilyIndex = queue_family(),
                                      .queueCount = 1,
                                      .pQueuePriorities = &priority};
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .pNext = chain.head(),
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queue,
                                .enabledExtensionCount = static_cast<uint32_t>(extensions.size()),
                                .ppEnabledExtensionNames = extensions.data()};
  VkDevice device = VK_NULL_HANDLE;
  Check(vkCreateDevice(handle_, &info, nullptr, &device), "vkCreateDevice");
  return {device, [](VkDevice owned) { vkDestroyDevice(owned, nullptr); }};
}

std::vector<PhysicalDevice> ListPhysicalDevices(VkInstance instance,
                                                std::span<const std::string> masked) {
  const auto list = [&](uint32_t* count, VkPhysicalDevice* items) {
    const VkResult result = vkEnumeratePhysicalDevices(instance, count, items);
    // The loader's answer when there are drivers but none finds its hardware.
    if (result != VK_ERROR_INITIALIZATION_FAILED) return result;
    *count = 0;
    return VK_SUCCESS;
  };
  std::vector<PhysicalDevice> devices;
  for (VkPhysicalDevice handle : Enumerate<VkPhysicalDevice>("vkEnumeratePhysicalDevices", list)) {
    devices.emplace_back(handle, masked);
  }
  return devices;
}

size_t ChooseDevice(std::span<const PhysicalDevice> devices, std::string_view name) {
  if (devices.empty()) {
    Fail(ErrorCode::kNoDevice,
         "there is no Vulkan device\n"
         "  note: install your GPU's Vulkan driver, or mesa-vulkan-drivers to run on the CPU");
  }
  size_t index = 0;
  const auto [stop, error] = std::from_chars(name.begin(), name.end(), index);
  // A larger number may still be part of a name, such as 4090.
  const bool by_index = error == std::errc() && stop == name.end() && name.size() <= 2;
  std::optional<size_t> best;
  std::string listing;
  for (size_t i = 0; i < devices.size(); ++i) {
    const std::string problem = devices[i].Describe().problem;
    listing += fmt::format("\n  device {}: {}{}{}", i, devices[i].name(),
                           problem.empty() ? "" : ", unusable because ", problem);
    const bool wanted = by_index ? i == index : NameMatches(devices[i], name);
    if (wanted && problem.empty() && (!best || devices[i].Rank() > devices[*best].Rank())) best = i;
  }
  if (best) return *best;
  if (name.empty()) Fail(ErrorCode::kNoDevice, "no Vulkan device can run kernels{}", listing);
  Fail(ErrorCode::kSystem, "no usable Vulkan device matches '{}'{}", name, listing);
}

}  // namespace clprintf2vk::vulkan

#include "runner/vulkan/physical_device.h"

#include <algorithm>
#include <bit>
#include <cctype>
#include <charconv>
#include <utility>

#include "clprintf2vk/fail.h"
#include "runner/platform/environment.h"

namespace clprintf2vk::vulkan {
namespace {

/// Every kernel needs these, whatever it does.
constexpr const char* kBaselineFeatures[] = {"shaderInt64", "bufferDeviceAddress",
                                             "vulkanMemoryModel", "vulkanMemoryModelDeviceScope"};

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
  std::optional<uint32_t> found;
  for (uint32_t i = 0; i < count; ++i) {
    if ((families[i].queueFlags & VK_QUEUE_COMPUTE_BIT) == 0) continue;
    // A desktop's watchdog allows a queue that also draws the least time.
    if ((families[i].queueFlags & VK_QUEUE_GRAPHICS_BIT) == 0) return i;
    if (!found) found = i;
  }
  return found;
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

/// LLVM finds the gathers of AVX2 too slow, except Intel's. Each value of Mesa's setting hides
/// AVX2.
bool HostLacksGathers() {
#if defined(__x86_64__)
  const bool has_gathers = __builtin_cpu_supports("avx512f") ||
                           (__builtin_cpu_supports("avx2") && __builtin_cpu_is("intel"));
  return !has_gathers || !VariableOr("GALLIUM_OVERRIDE_CPU_CAPS", "").empty();
#else
  return true;
#endif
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

  FeatureChain chain(offered_);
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

bool PhysicalDevice::CanRequireSubgroupSize(uint32_t size, uint64_t group_items) const {
  return Has("subgroupSizeControl") &&
         (subgroup_sizes_.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT) != 0 &&
         std::has_single_bit(size) && size >= subgroup_sizes_.minSubgroupSize &&
         size <= subgroup_sizes_.maxSubgroupSize &&
         group_items <= uint64_t{size} * subgroup_sizes_.maxComputeWorkgroupSubgroups;
}

uint64_t PhysicalDevice::LargestHeap() const {
  uint64_t largest = 0;
  for (const VkMemoryHeap& heap : std::span(memory_.memoryHeaps, memory_.memoryHeapCount)) {
    if ((heap.flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) != 0) largest = std::max(largest, heap.size);
  }
  return largest;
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
                                    .subgroup_size = subgroup_size(),
                                    .host_lacks_gathers = HostLacksGathers()})};
  FeatureChain chain(offered_);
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
  DeviceInfo info{
      .name = std::string(name()),
      .type = kDeviceTypes[Rank()].name,
      .driver = fmt::format("{} {}", std::string_view(vulkan12_.driverName),
                            std::string_view(vulkan12_.driverInfo)),
      .api_version = fmt::format("{}.{}.{}", VK_API_VERSION_MAJOR(core_.apiVersion),
                                 VK_API_VERSION_MINOR(core_.apiVersion),
                                 VK_API_VERSION_PATCH(core_.apiVersion)),
      .subgroup_size = subgroup_size(),
      .missing_features = {target_.missing_features.begin(), target_.missing_features.end()}};
  for (const char* feature : kBaselineFeatures) {
    if (!Has(feature)) info.problem = fmt::format("it lacks the feature {}", feature);
  }
  if (!queue_family_) info.problem = "it has no compute queue";
  if (core_.apiVersion < VK_API_VERSION_1_2) info.problem = "it does not support Vulkan 1.2";
  return info;
}

OwnedDevice PhysicalDevice::Open() const {
  FeatureChain chain(offered_);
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

namespace {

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

size_t FindDevice(std::span<const PhysicalDevice> devices, std::string_view name) {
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
  Fail(ErrorCode::kNoDevice, "no usable Vulkan device matches '{}'{}", name, listing);
}

}  // namespace

PhysicalDevice ChooseDevice(const Instance& instance, const RuntimeOptions& options) {
  const auto devices = ListPhysicalDevices(instance.get(), options.masked_features);
  return devices[FindDevice(devices, options.name)];
}

}  // namespace clprintf2vk::vulkan

std::vector<clprintf2vk::DeviceInfo> clprintf2vk::ListDevices() {
  const vulkan::Instance instance({});
  const auto devices = vulkan::ListPhysicalDevices(instance.get(), {});
  std::vector<DeviceInfo> infos;
  bool any_usable = false;
  for (const vulkan::PhysicalDevice& device : devices) {
    infos.push_back(device.Describe());
    any_usable |= infos.back().problem.empty();
  }
  if (any_usable) infos[vulkan::FindDevice(devices, "")].is_default = true;
  return infos;
}

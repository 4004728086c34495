#pragma once

#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "clprintf2vk/launch.h"
#include "clprintf2vk/target.h"
#include "runner/vulkan/features.h"
#include "runner/vulkan/instance.h"

namespace clprintf2vk::vulkan {

using OwnedDevice = std::unique_ptr<VkDevice_T, void (*)(VkDevice)>;

/// What one device can do.
class PhysicalDevice {
 public:
  /// Treats the features and extensions named in `masked` as absent.
  PhysicalDevice(VkPhysicalDevice handle, std::span<const std::string> masked);

  /// Whether it has a feature, subgroup operation or extension that we use, by Vulkan's name.
  bool Has(std::string_view name) const { return offered_.contains(name); }
  VkPhysicalDevice handle() const { return handle_; }
  std::string_view name() const { return core_.deviceName; }
  uint32_t vendor_id() const { return core_.vendorID; }
  uint32_t device_id() const { return core_.deviceID; }
  bool is_cpu() const { return core_.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU; }
  const VkPhysicalDeviceLimits& limits() const { return core_.limits; }
  const VkPhysicalDeviceMemoryProperties& memory() const { return memory_; }
  uint64_t max_allocation() const { return vulkan11_.maxMemoryAllocationSize; }
  uint32_t queue_family() const { return queue_family_.value(); }
  uint32_t subgroup_size() const { return vulkan11_.subgroupSize; }
  bool CanRequireSubgroupSize(uint32_t size, uint64_t group_items) const;
  /// Whether its kernels work in the host's own pages.
  bool shares_host_memory() const {
    return is_cpu() && Has(VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME);
  }
  /// Bytes of its own memory.
  uint64_t LargestHeap() const;
  const Target& target() const { return target_; }

  /// How good a default it is: the higher the better.
  int Rank() const;
  DeviceInfo Describe() const;

  /// A logical device with one compute queue and all that Has reports.
  OwnedDevice Open() const;

 private:
  Target DescribeTarget() const;

  void QueryCapabilities();

  VkPhysicalDevice handle_;
  VkPhysicalDeviceProperties core_{};
  VkPhysicalDeviceVulkan11Properties vulkan11_{};
  // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): the driver fills it in.
  VkPhysicalDeviceVulkan12Properties vulkan12_{};
  VkPhysicalDeviceSubgroupSizeControlPropertiesEXT subgroup_sizes_{};
  VkPhysicalDeviceMemoryProperties memory_{};
  std::optional<uint32_t> queue_family_;
  NameSet offered_;
  Target target_;
};

/// Throws Error if `options` ask for no device that is usable.
PhysicalDevice ChooseDevice(const Instance& instance, const RuntimeOptions& options);

}  // namespace clprintf2vk::vulkan

#pragma once

#include <vulkan/vulkan_core.h>

#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "clprintf2vk/error.h"

namespace clprintf2vk::vulkan {

/// Such as "vkCreateDevice failed with VK_ERROR_DEVICE_LOST".
std::string DescribeFailure(std::string_view call, VkResult result);

/// Throws an Error, whose code follows the result, if `call` has failed.
void Check(VkResult result, std::string_view call);

template <auto Destroy>
struct DeviceDeleter {
  VkDevice device = VK_NULL_HANDLE;
  void operator()(auto handle) const { Destroy(device, handle, nullptr); }
};

/// The owner of an object that belongs to a device.
template <typename Handle, auto Destroy>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, DeviceDeleter<Destroy>>;

using OwnedBuffer = Owned<VkBuffer, vkDestroyBuffer>;
using OwnedCommandPool = Owned<VkCommandPool, vkDestroyCommandPool>;
using OwnedDescriptorPool = Owned<VkDescriptorPool, vkDestroyDescriptorPool>;
using OwnedFence = Owned<VkFence, vkDestroyFence>;
using OwnedMemory = Owned<VkDeviceMemory, vkFreeMemory>;
using OwnedPipeline = Owned<VkPipeline, vkDestroyPipeline>;
using OwnedPipelineLayout = Owned<VkPipelineLayout, vkDestroyPipelineLayout>;
using OwnedQueryPool = Owned<VkQueryPool, vkDestroyQueryPool>;
using OwnedSetLayout = Owned<VkDescriptorSetLayout, vkDestroyDescriptorSetLayout>;
using OwnedShaderModule = Owned<VkShaderModule, vkDestroyShaderModule>;

/// Calls a function such as vkCreateBuffer, whose name is `call`.
template <typename Owner>
Owner Create(VkDevice device, auto function, std::string_view call, const auto& info) {
  typename Owner::pointer handle = VK_NULL_HANDLE;
  Check(function(device, &info, nullptr, &handle), call);
  return Owner(handle, {device});
}

/// Calls `list(&count, items)` once for the count and once for the items.
template <typename Item>
std::vector<Item> Enumerate(std::string_view call, auto list) {
  uint32_t count = 0;
  Check(list(&count, nullptr), call);
  std::vector<Item> items(count);
  Check(list(&count, items.data()), call);
  items.resize(count);
  return items;
}

}  // namespace clprintf2vk::vulkan

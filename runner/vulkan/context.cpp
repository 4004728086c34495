#include "runner/vulkan/context.h"

namespace clprintf2vk {
namespace vulkan {
namespace {

PhysicalDevice Choose(VkInstance instance, const DeviceOptions& options) {
  const std::vector<PhysicalDevice> devices =
      ListPhysicalDevices(instance, options.masked_features);
  return devices[ChooseDevice(devices, options.name)];
}

}  // namespace

std::shared_ptr<Context> Context::Open(const DeviceOptions& options,
                                       const std::optional<LayerSettings>& layer) {
  return std::make_shared<Context>(SettingsScope(layer), options, layer);
}

Context::Context(const SettingsScope&, const DeviceOptions& options,
                 const std::optional<LayerSettings>& layer)
    : layer_(layer),
      instance_(layer),
      physical_(Choose(instance_.get(), options)),
      device_(physical_.Open()) {
  vkGetDeviceQueue(device(), physical_.queue_family(), 0, &queue_);
  pool_ = Create<OwnedCommandPool>(
      device(), vkCreateCommandPool, "vkCreateCommandPool",
      VkCommandPoolCreateInfo{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                              .queueFamilyIndex = physical_.queue_family()});
  const VkCommandBufferAllocateInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                         .commandPool = pool_.get(),
                                         .commandBufferCount = 1};
  Check(vkAllocateCommandBuffers(device(), &info, &commands_), "vkAllocateCommandBuffers");
}

void Context::Submit(const std::function<void(VkCommandBuffer)>& record) {
  const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                       .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
  Check(vkBeginCommandBuffer(commands_, &begin), "vkBeginCommandBuffer");
  record(commands_);
  const VkMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT |
                                                 VK_ACCESS_MEMORY_WRITE_BIT |
                                                 VK_ACCESS_HOST_READ_BIT};
  vkCmdPipelineBarrier(commands_, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                       VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                       &barrier, 0, nullptr, 0, nullptr);
  Check(vkEndCommandBuffer(commands_), "vkEndCommandBuffer");

  const VkSubmitInfo submit{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                            .commandBufferCount = 1,
                            .pCommandBuffers = &commands_};
  Check(vkQueueSubmit(queue_, 1, &submit, VK_NULL_HANDLE), "vkQueueSubmit");
  // Layer 1.4.309 signals a fence before it sends the messages, so wait for the queue instead.
  // Its wait gives up after as little as ten seconds, and another wait starts afresh.
  do {
    Check(vkQueueWaitIdle(queue_), "vkQueueWaitIdle");
  } while (inbox().TakeTimeout());
  Check(vkResetCommandPool(device(), pool_.get(), 0), "vkResetCommandPool");
}

}  // namespace vulkan

std::vector<DeviceInfo> ListDevices() {
  const vulkan::SettingsScope scope(std::nullopt);
  const vulkan::Instance instance(std::nullopt);
  const auto devices = vulkan::ListPhysicalDevices(instance.get(), {});
  std::vector<DeviceInfo> infos;
  bool any_usable = false;
  for (const vulkan::PhysicalDevice& device : devices) {
    infos.push_back(device.Describe());
    any_usable |= infos.back().problem.empty();
  }
  if (any_usable) infos[vulkan::ChooseDevice(devices, "")].is_default = true;
  return infos;
}

}  // namespace clprintf2vk

#include "runner/vulkan/context.h"

#include <utility>

#include "runner/vulkan/staging.h"

namespace clprintf2vk::vulkan {

Context::Context(std::shared_ptr<Instance> instance, PhysicalDevice physical)
    : instance_(std::move(instance)), physical_(std::move(physical)), device_(physical_.Open()) {
  vkGetDeviceQueue(device(), physical_.queue_family(), 0, &queue_);
}

Context::~Context() = default;

Staging& Context::staging() {
  const std::lock_guard lock(staging_mutex_);
  if (!staging_) staging_ = std::make_unique<Staging>(*this);
  return *staging_;
}

void Context::Submit(VkCommandBuffer commands, VkFence fence) {
  const VkSubmitInfo submit{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                            .commandBufferCount = 1,
                            .pCommandBuffers = &commands};
  const std::lock_guard lock(queue_mutex_);
  Check(vkQueueSubmit(queue_, 1, &submit, fence), "vkQueueSubmit");
}

void Context::WaitForLayer() {
  // Layer 1.4.309 signals a fence before it sends the messages, so wait for the queue instead.
  // Its wait gives up after as little as ten seconds, and another wait starts afresh.
  const std::lock_guard lock(queue_mutex_);
  do {
    Check(vkQueueWaitIdle(queue_), "vkQueueWaitIdle");
  } while (instance_->inbox().TakeTimeout());
}

std::shared_ptr<Context> OpenContext(const RuntimeOptions& options, LayerUse layer) {
  const auto instance = std::make_shared<Instance>(layer);
  return std::make_shared<Context>(instance, ChooseDevice(*instance, options));
}

}  // namespace clprintf2vk::vulkan

#include "runner/vulkan/submission.h"

#include <algorithm>
#include <utility>

namespace clprintf2vk::vulkan {
namespace {

using Clock = std::chrono::steady_clock;

/// A thread that sleeps in a GPU's driver wakes 25 to 250 us after the work has ended. So it polls
/// until the work has taken this long, beside which that hardly matters.
constexpr std::chrono::milliseconds kPollingTime{5};

}  // namespace

Submission::Submission(Context& context)
    : context_(context),
      pool_(Create<OwnedCommandPool>(
          context.device(), vkCreateCommandPool, "vkCreateCommandPool",
          VkCommandPoolCreateInfo{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                  .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                  .queueFamilyIndex = context.physical().queue_family()})),
      fence_(Create<OwnedFence>(context.device(), vkCreateFence, "vkCreateFence",
                                VkFenceCreateInfo{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO})) {
  const VkCommandBufferAllocateInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                         .commandPool = pool_.get(),
                                         .commandBufferCount = 1};
  Check(vkAllocateCommandBuffers(context.device(), &info, &commands_), "vkAllocateCommandBuffers");
}

void Submission::Record(const std::function<void(VkCommandBuffer)>& record) {
  if (!std::exchange(is_recording_, true)) {
    const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                         .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    Check(vkBeginCommandBuffer(commands_, &begin), "vkBeginCommandBuffer");
  }
  record(commands_);
  const VkMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT |
                                                 VK_ACCESS_MEMORY_WRITE_BIT |
                                                 VK_ACCESS_HOST_READ_BIT};
  constexpr VkPipelineStageFlags kStages =
      VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;
  vkCmdPipelineBarrier(commands_, kStages, kStages | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0,
                       nullptr, 0, nullptr);
}

void Submission::Submit() {
  is_recording_ = false;
  Check(vkEndCommandBuffer(commands_), "vkEndCommandBuffer");
  if (context_.instance().layer().printf) {
    // On a thread of its own, because neither an old layer's vkQueueSubmit nor a wait for the
    // queue can be interrupted.
    layer_wait_ = std::async(std::launch::async, [this] {
      context_.Submit(commands_, VK_NULL_HANDLE);
      context_.WaitForLayer();
    });
    return;
  }
  VkFence fence = fence_.get();
  Check(vkResetFences(context_.device(), 1, &fence), "vkResetFences");
  context_.Submit(commands_, fence);
  // A CPU device needs the core that would poll.
  if (!context_.physical().is_cpu()) polls_until_ = Clock::now() + kPollingTime;
  has_ended_ = false;
}

bool Submission::WaitFor(std::chrono::nanoseconds patience) {
  if (context_.instance().layer().printf) {
    if (!layer_wait_.valid()) return true;
    if (layer_wait_.wait_for(patience) != std::future_status::ready) return false;
    layer_wait_.get();
    return true;
  }
  if (has_ended_) return true;
  const Clock::time_point start = Clock::now();
  const Clock::time_point last_poll = std::min(polls_until_, start + patience);
  for (auto now = start; now < last_poll; now = Clock::now()) {
    if (WaitForFence({})) return true;
  }
  return WaitForFence(start + patience - std::max(start, last_poll));
}

bool Submission::WaitForFence(std::chrono::nanoseconds patience) {
  VkFence fence = fence_.get();
  const VkResult result = vkWaitForFences(context_.device(), 1, &fence, VK_TRUE, patience.count());
  Check(result, "vkWaitForFences");
  if (result == VK_SUCCESS) has_ended_ = true;
  return result == VK_SUCCESS;
}

void Submission::Wait() {
  while (!WaitFor(std::chrono::seconds(1))) {
  }
}

void RunNow(Context& context, const std::function<void(VkCommandBuffer)>& record) {
  Submission submission(context);
  submission.Record(record);
  submission.Submit();
  submission.Wait();
}

}  // namespace clprintf2vk::vulkan

#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <future>

#include "runner/vulkan/context.h"

namespace clprintf2vk::vulkan {

/// A command buffer that is recorded, submitted and waited for, any number of times. The context
/// must outlive it, and it must outlive the work.
class Submission {
 public:
  explicit Submission(Context& context);

  /// Adds what `record` gives. Later commands, and the host after the wait, see its writes.
  void Record(const std::function<void(VkCommandBuffer)>& record);
  void Submit();
  /// Returns whether the work has ended, and the layer has delivered any messages. Without the
  /// layer, several threads may wait at once.
  bool WaitFor(std::chrono::nanoseconds patience);
  void Wait();

 private:
  bool WaitForFence(std::chrono::nanoseconds patience);

  Context& context_;
  OwnedCommandPool pool_;
  OwnedFence fence_;
  VkCommandBuffer commands_ = VK_NULL_HANDLE;
  bool is_recording_ = false;
  std::atomic<bool> has_ended_ = true;
  std::chrono::steady_clock::time_point polls_until_;
  std::future<void> layer_wait_;
};

/// Runs the commands that `record` gives, and returns when they have ended.
void RunNow(Context& context, const std::function<void(VkCommandBuffer)>& record);

}  // namespace clprintf2vk::vulkan

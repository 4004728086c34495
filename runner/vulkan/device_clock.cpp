#include "runner/vulkan/device_clock.h"

#include "runner/vulkan/submission.h"

namespace clprintf2vk::vulkan {

DeviceClock::DeviceClock(Context& context)
    : context_(context),
      pool_(Create<OwnedQueryPool>(
          context.device(), vkCreateQueryPool, "vkCreateQueryPool",
          VkQueryPoolCreateInfo{.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                .queryCount = kStamps})) {
  Submission submission(context);
  submission.Record([&](VkCommandBuffer commands) { RecordStamp(commands, 0); });
  submission.Submit();
  submission.Wait();
  first_time_ = std::chrono::steady_clock::now();
  first_ticks_ = Ticks(0);
}

void DeviceClock::RecordStamp(VkCommandBuffer commands, uint32_t stamp) const {
  vkCmdResetQueryPool(commands, pool_.get(), stamp, 1);
  vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool_.get(), stamp);
}

std::chrono::steady_clock::time_point DeviceClock::Read(uint32_t stamp) const {
  const std::chrono::duration<double, std::nano> elapsed(
      static_cast<double>(Ticks(stamp) - first_ticks_) *
      context_.physical().limits().timestampPeriod);
  return first_time_ + std::chrono::duration_cast<std::chrono::nanoseconds>(elapsed);
}

uint64_t DeviceClock::Ticks(uint32_t stamp) const {
  uint64_t ticks = 0;
  Check(vkGetQueryPoolResults(context_.device(), pool_.get(), stamp, 1, sizeof(ticks), &ticks,
                              sizeof(ticks), VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
        "vkGetQueryPoolResults");
  return ticks;
}

}  // namespace clprintf2vk::vulkan

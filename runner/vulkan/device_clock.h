#pragma once

#include <chrono>
#include <cstdint>

#include "runner/vulkan/context.h"

namespace clprintf2vk::vulkan {

/// Tells, by the host's clock, when the device reached a command.
class DeviceClock {
 public:
  /// A stamp's number is below this, and may be used again once it has been read.
  static constexpr uint32_t kStamps = 1024;

  /// Sets the two clocks against each other, so the device should be idle.
  explicit DeviceClock(Context& context);

  void RecordStamp(VkCommandBuffer commands, uint32_t stamp) const;
  /// Needs the stamp's submission to have ended.
  std::chrono::steady_clock::time_point Read(uint32_t stamp) const;

 private:
  uint64_t Ticks(uint32_t stamp) const;

  const Context& context_;
  OwnedQueryPool pool_;
  uint64_t first_ticks_ = 0;
  std::chrono::steady_clock::time_point first_time_;
};

}  // namespace clprintf2vk::vulkan

#pragma once

#include <deque>
#include <memory>
#include <optional>

#include "runner/hosted/event.h"
#include "runner/runtime/launch_queue.h"
#include "runner/vulkan/device_clock.h"

namespace clprintf2vk::hosted {

/// The events of a queue's commands that have not ended.
class Timeline {
 public:
  explicit Timeline(runtime::LaunchQueue& queue) : queue_(queue) {}

  /// `outcome` ends with all that the queue has so far.
  Event Add(std::shared_ptr<Outcome> outcome = std::make_shared<Outcome>());
  Event AddTimed(bool is_start);
  /// If the latest event is the start of a command, it takes its time anew.
  void MoveStart();

  /// Ends the events that the queue has passed.
  void EndPassed();
  void EndAll(const Error& failure);

 private:
  struct Point {
    runtime::LaunchQueue::Position position;
    std::shared_ptr<Outcome> outcome;
    std::optional<uint32_t> stamp{};
    bool is_start = false;
  };

  void RecordStamp(uint32_t stamp);
  void ReadStamp(Point& point);

  runtime::LaunchQueue& queue_;
  std::deque<Point> points_;
  std::optional<vulkan::DeviceClock> clock_;
  uint64_t stamps_made_ = 0;
  uint64_t stamps_read_ = 0;
};

}  // namespace clprintf2vk::hosted

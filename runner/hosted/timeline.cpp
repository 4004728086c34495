#include "runner/hosted/timeline.h"

#include <utility>

namespace clprintf2vk::hosted {

Event Timeline::Add(std::shared_ptr<Outcome> outcome) {
  return points_.emplace_back(Point{queue_.End(), std::move(outcome)}).outcome;
}

Event Timeline::AddTimed() {
  if (!clock_ || stamps_made_ - stamps_read_ == vulkan::DeviceClock::kStamps) {
    queue_.Wait();
    if (queue_.breakdown()) return Add();
    if (!clock_) clock_.emplace(*queue_.context());
    for (Point& point : points_) ReadStamp(point);
  }
  const uint32_t stamp = stamps_made_++ % vulkan::DeviceClock::kStamps;
  queue_.Transfer({}, [&](VkCommandBuffer commands) { clock_->RecordStamp(commands, stamp); });
  Event event = Add();
  points_.back().stamp = stamp;
  return event;
}

void Timeline::ReadStamp(Point& point) {
  if (!point.stamp) return;
  point.outcome->time = clock_->Read(*std::exchange(point.stamp, std::nullopt));
  ++stamps_read_;
}

void Timeline::EndPassed() {
  for (; !points_.empty() && queue_.HasPassed(points_.front().position); points_.pop_front()) {
    ReadStamp(points_.front());
    points_.front().outcome->has_ended = true;
  }
}

void Timeline::EndAll(const Error& failure) {
  for (const Point& point : std::exchange(points_, {})) {
    if (!point.outcome->failure) point.outcome->failure = failure;
    point.outcome->has_ended = true;
  }
}

}  // namespace clprintf2vk::hosted

#include "runner/hosted/timeline.h"

#include <utility>

namespace clprintf2vk::hosted {

Event Timeline::Add(std::shared_ptr<Outcome> outcome) {
  return points_.emplace_back(Point{queue_.End(), std::move(outcome)}).outcome;
}

Event Timeline::AddTimed(bool is_start) {
  if (!clock_ || stamps_made_ - stamps_read_ == vulkan::DeviceClock::kStamps) {
    queue_.Wait();
    if (queue_.breakdown()) return Add();
    if (!clock_) clock_.emplace(*queue_.context());
    for (Point& point : points_) ReadStamp(point);
  }
  const uint32_t stamp = stamps_made_++ % vulkan::DeviceClock::kStamps;
  RecordStamp(stamp);
  return points_.emplace_back(Point{queue_.End(), std::make_shared<Outcome>(), stamp, is_start})
      .outcome;
}

void Timeline::MoveStart() {
  if (points_.empty() || !points_.back().is_start || !points_.back().stamp) return;
  RecordStamp(*points_.back().stamp);
  points_.back().position = queue_.End();
}

void Timeline::RecordStamp(uint32_t stamp) {
  queue_.Transfer({}, [&](VkCommandBuffer commands) { clock_->RecordStamp(commands, stamp); });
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

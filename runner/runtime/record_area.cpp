#include "runner/runtime/record_area.h"

#include <algorithm>

namespace clprintf2vk::runtime {
namespace {

/// A cache line, so that the cores that fight over the cursor leave the records alone.
constexpr size_t kHeaderBytes = 64;
static_assert(sizeof(RecordArea::Header) <= kHeaderBytes);

size_t FaultWords(const StreamPlan& plan) {
  return size_t{plan.fault_capacity} * kFaultRecordWords;
}

}  // namespace

size_t RecordArea::Bytes(const StreamPlan& plan, uint32_t head_words) {
  return kHeaderBytes + (FaultWords(plan) + plan.ring_words + head_words) * sizeof(uint32_t);
}

RecordArea::RecordArea(std::span<std::byte> memory, const StreamPlan& plan)
    : header_(reinterpret_cast<Header*>(memory.data())), has_shares_(plan.options.has_shares) {
  const std::span words(reinterpret_cast<uint32_t*>(memory.data() + kHeaderBytes),
                        (memory.size() - kHeaderBytes) / sizeof(uint32_t));
  faults_ = words.first(FaultWords(plan));
  ring_ = words.subspan(faults_.size(), plan.ring_words);
  head_ = words.subspan(faults_.size() + ring_.size());
}

// A wild kernel may have written over the header, so nothing in it is trusted to be in range.

std::span<uint32_t> RecordArea::UsedFaults() const {
  if (header_->counters_may_lag) return faults_;
  return faults_.first(
      std::min(faults_.size(), size_t{header_->counters.faults} * kFaultRecordWords));
}

std::span<uint32_t> RecordArea::UsedHead() const {
  const size_t room = std::min<size_t>(head_.size(), header_->head_words);
  if (has_shares_ || header_->counters_may_lag) return head_.first(room);
  return head_.first(std::min<size_t>(room, header_->counters.cursor));
}

void RecordArea::CopyTo(const RecordArea& other) const {
  other.header() = header();
  std::ranges::copy(UsedFaults(), other.faults_.begin());
  std::ranges::copy(UsedHead(), other.head_.begin());
  if (Overflowed()) std::ranges::copy(ring_, other.ring_.begin());
}

void RecordArea::Clear() const {
  std::ranges::fill(UsedFaults(), 0);
  std::ranges::fill(UsedHead(), 0);
  if (Overflowed()) std::ranges::fill(ring_, 0);
  header() = {};
}

}  // namespace clprintf2vk::runtime

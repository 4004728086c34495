#include "runner/session/room_ahead.h"

#include <algorithm>

namespace clprintf2vk::session {
namespace {

/// A guess at what a work-item prints, for the time before any has.
constexpr uint64_t kBytesPerItem = 32;
constexpr uint64_t kMaxLead = runtime::kMaxBytesReadyAhead;

}  // namespace

RoomAhead::RoomAhead(const HostMemory& records, const RunOrder& order)
    : records_(records),
      area_(records.bytes(), order.plan),
      least_lead_(order.plan.options.has_ring
                      ? std::min(runtime::Volume(order.range.global), kMaxLead / kBytesPerItem) *
                            kBytesPerItem
                      : kMaxLead) {}

bool RoomAhead::Advance() {
  const std::span<std::byte> head = std::as_writable_bytes(area_.head());
  const size_t used = size_t{area_.header().counters.cursor} * sizeof(uint32_t);
  const size_t lead = std::clamp<size_t>(4 * used, least_lead_, kMaxLead);
  ready_ = std::max(ready_, used);
  if (ready_ + HostMemory::kLargePageBytes > std::min(used + lead, head.size())) return false;
  records_.PrepareToWrite(head.subspan(ready_, HostMemory::kLargePageBytes));
  ready_ += HostMemory::kLargePageBytes;
  return true;
}

}  // namespace clprintf2vk::session

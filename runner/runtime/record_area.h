#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "runner/runtime/stream_plan.h"

namespace clprintf2vk::runtime {

/// A view of the host memory that holds one launch's records: a header, the faults, the ring and
/// the head, in that order. It starts as zeros. On a device that shares the host's memory the
/// kernel writes to it in place, so it is complete even if the process that ran the kernel is gone.
class RecordArea {
 public:
  struct Header {
    StreamCounters counters;
    /// The words at the start of the stream that the head has room for.
    uint32_t head_words = 0;
    /// The counters were read from a device that was still running, so they may be behind.
    bool counters_may_lag = false;
    /// The work-items that returned, modulo 2^32. Not set unless the launch was collected.
    uint32_t returned = 0;
  };

  /// The size for a head of `head_words`, which is the plan's own or its whole capacity.
  static size_t Bytes(const StreamPlan& plan, uint32_t head_words);

  RecordArea(std::span<std::byte> memory, const StreamPlan& plan);

  Header& header() const { return *header_; }
  /// All the room for each part.
  std::span<uint32_t> faults() const { return faults_; }
  std::span<uint32_t> ring() const { return ring_; }
  std::span<uint32_t> head() const { return head_; }

  /// The parts that may have been written.
  std::span<uint32_t> UsedFaults() const;
  std::span<uint32_t> UsedHead() const;
  /// Whether some of the stream lies beyond the head.
  bool Overflowed() const { return header_->counters.cursor > header_->head_words; }

  /// `other` must have room for as much of the head.
  void CopyTo(const RecordArea& other) const;
  /// Makes it zeros again.
  void Clear() const;

 private:
  Header* header_;
  bool has_shares_;
  std::span<uint32_t> faults_;
  std::span<uint32_t> ring_;
  std::span<uint32_t> head_;
};

}  // namespace clprintf2vk::runtime

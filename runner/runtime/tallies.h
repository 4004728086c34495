#pragma once

#include <cstdint>
#include <span>

#include "clprintf2vk/stream.h"
#include "runner/runtime/arena.h"
#include "runner/runtime/range.h"
#include "runner/vulkan/pipeline.h"

// A launch's counters are its StreamCounters and then its tallies, all kTallyStride bytes apart.
// With StreamOptions::has_shares, the work-items' marks take the place of the tallies.

namespace clprintf2vk::runtime {

/// A power of two, large enough that few of the range's groups contend for each tally.
uint32_t TallyCount(const Range& range);

constexpr uint64_t CounterBytes(uint32_t tallies) { return uint64_t{1 + tallies} * kTallyStride; }

uint64_t CounterBytes(const StreamOptions& options, const Range& range);

/// The work-items that have returned so far, modulo 2^32.
uint32_t CountReturned(const StreamOptions& options, std::span<const std::byte> counters);

/// Has a GPU add up tallies, since the host takes over a microsecond for each read of its memory.
/// A shader does that in less time than a transfer takes to copy them.
class TallyAdder {
 public:
  explicit TallyAdder(VkDevice device);

  /// Makes `copy`, which has room for one tally, mean the same as `counters`.
  void Record(const Slice& counters, const Slice& copy, VkCommandBuffer commands) const;

 private:
  vulkan::ComputeShader shader_;
  VkPipeline pipeline_;
};

}  // namespace clprintf2vk::runtime

#include "runner/runtime/tallies.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace clprintf2vk::runtime {
namespace {

constexpr uint64_t kItemsPerTally = 16384;
constexpr uint64_t kMaxTallies = 64;

constexpr uint32_t kAdderWords[] = {
#include "sum_tallies.inc"
};

/// The push constants of shaders/sum_tallies.comp.
struct AdderArguments {
  uint64_t counters_address = 0;
  uint64_t copy_address = 0;
  uint32_t counter_words = sizeof(StreamCounters) / sizeof(uint32_t);
  uint32_t tally_count = 0;
  uint32_t stride_words = kTallyStride / sizeof(uint32_t);
};

}  // namespace

uint32_t TallyCount(const Range& range) {
  return std::bit_floor(
      std::clamp<uint64_t>(Volume(range.global) / kItemsPerTally, 1, kMaxTallies));
}

uint64_t CounterBytes(const StreamOptions& options, const Range& range) {
  return options.has_shares ? kTallyStride + Volume(range.global) : CounterBytes(TallyCount(range));
}

uint32_t CountReturned(const StreamOptions& options, std::span<const std::byte> counters) {
  if (options.has_shares) return std::ranges::count(counters.subspan(kTallyStride), std::byte{1});
  uint32_t total = 0;
  for (size_t offset = kTallyStride; offset < counters.size(); offset += kTallyStride) {
    uint32_t tally = 0;
    std::memcpy(&tally, &counters[offset], sizeof(tally));
    total += tally;
  }
  return total;
}

TallyAdder::TallyAdder(VkDevice device)
    : shader_(device, kAdderWords, "main", {}, sizeof(AdderArguments)),
      pipeline_(shader_.Compile({})) {}

void TallyAdder::Record(const Slice& counters, const Slice& copy, VkCommandBuffer commands) const {
  const AdderArguments arguments{
      .counters_address = counters.address(),
      .copy_address = copy.address(),
      .tally_count = static_cast<uint32_t>(counters.size / kTallyStride - 1)};
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline_);
  vkCmdPushConstants(commands, shader_.layout(), VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(arguments),
                     &arguments);
  vkCmdDispatch(commands, 1, 1, 1);
}

}  // namespace clprintf2vk::runtime

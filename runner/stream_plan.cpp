#include "runner/stream_plan.h"

#include <algorithm>

namespace clprintf2vk {
namespace {

using transport::Route;

constexpr uint64_t kWordBytes = sizeof(uint32_t);
constexpr uint64_t kMebiWords = (1 << 20) / kWordBytes;

/// The layer's buffer is one storage buffer, and every device allows 128 MiB for that.
constexpr uint64_t kMaxLayerBytes = 128 << 20;
/// The layer keeps a header in its buffer, and reads until it meets a zero.
constexpr uint64_t kLayerSpareBytes = 1024;

// Where `auto` stops using the layer. A message costs microseconds, and on old layers also time in
// proportion to the module; each site costs a second set of stores to compile, and on llvmpipe
// to run in every work-item, whether or not it prints.
constexpr uint64_t kAutoMessages = 256;
constexpr uint64_t kAutoItems = 1024;
constexpr uint64_t kAutoModuleBytes = 16 << 10;
constexpr size_t kAutoSites = 8;

// Sharing between lanes takes longer to compile, which only a large output repays.
constexpr uint64_t kSharingCalls = 16384;
constexpr size_t kSharingSites = 8;
constexpr uint32_t kSharedLanes = 16;

Route ChooseRoute(const StreamDemand& demand) {
  if (demand.shape.record_words.empty()) return Route::kNone;
  if (demand.transport == Transport::kLayer) return Route::kLayer;
  const bool layer_is_quick = demand.items <= kAutoItems &&
                              demand.module_bytes <= kAutoModuleBytes &&
                              demand.shape.record_words.size() <= kAutoSites;
  const bool may_use_layer =
      demand.transport == Transport::kAuto && !demand.may_not_finish && demand.counted_words == 0;
  return may_use_layer && layer_is_quick ? Route::kBoth : Route::kBuffer;
}

}  // namespace

uint32_t CapacityLimit(const StreamDemand& demand) {
  const uint64_t most =
      demand.transport == Transport::kLayer ? kMaxLayerBytes - kLayerSpareBytes : kMaxRecordBytes;
  return std::min(most, demand.max_bytes) / kWordBytes;
}

StreamPlan PlanStream(const StreamDemand& demand) {
  StreamPlan plan{.options = {.route = ChooseRoute(demand),
                              .work_items = demand.work_items,
                              .filter = demand.filter}};
  const std::vector<uint32_t>& sites = demand.shape.record_words;
  if (sites.empty()) return plan;
  plan.options.keep_copy = plan.options.route == Route::kLayer && demand.may_not_finish;

  // The guess is that each work-item makes each call once.
  const uint64_t items = demand.filter ? 1 : std::min(demand.items, uint64_t{1} << 32);
  if (items > 1 && !plan.options.keep_copy && sites.size() <= kSharingSites &&
      std::max(items, demand.counted_calls) >= kSharingCalls) {
    plan.options.shared_lanes = kSharedLanes;
  }
  uint64_t guess = 0;
  for (const uint32_t words : sites) guess += items * ReservedWords(words, plan.options);

  // Scheduling may change how much a second attempt prints, and how well it packs.
  const uint64_t counted = demand.counted_words + demand.counted_words / 4;
  const auto room = [&](uint64_t least_mebibytes, uint64_t most_mebibytes) {
    const uint64_t first =
        std::clamp(guess + guess / 4, least_mebibytes * kMebiWords, most_mebibytes * kMebiWords);
    return static_cast<uint32_t>(
        std::min<uint64_t>(std::max(first, counted), CapacityLimit(demand)));
  };
  if (plan.options.route == Route::kLayer) {
    plan.capacity = plan.allocated_capacity = room(1, 64);
    plan.layer_bytes = plan.capacity * kWordBytes + kLayerSpareBytes;
    return plan;
  }
  // Even room that is never touched counts against a limit on the address space.
  plan.capacity = room(demand.shape.has_loops ? 256 : 64, 256);
  plan.allocated_capacity = room(demand.may_not_finish ? 64 : 4, 64);
  if (plan.options.route == Route::kBoth) {
    const uint64_t shortest = ReservedWords(std::ranges::min(sites), plan.options);
    plan.layer_words = std::min<uint64_t>({kAutoMessages * shortest, plan.allocated_capacity,
                                           kMebiWords / transport::kLayerWordsPerWord});
    plan.layer_bytes = kSmallLayerBytes;
  }
  return plan;
}

}  // namespace clprintf2vk

#include "runner/runtime/stream_plan.h"

#include <algorithm>
#include <bit>
#include <limits>

#include "clprintf2vk/fail.h"
#include "runner/platform/host_memory.h"
#include "runner/vulkan/physical_device.h"

namespace clprintf2vk::runtime {
namespace {

using Layer = StreamWishes::Layer;

constexpr uint64_t kWordBytes = sizeof(uint32_t);
constexpr uint64_t kMebiWords = (1 << 20) / kWordBytes;
constexpr uint64_t kEndless = std::numeric_limits<uint64_t>::max();

constexpr uint64_t kRingWords = 4 * kMebiWords;
// Memory that a GPU and the host both reach takes time to allocate, touched or not. Only the head
// and the ring survive a hang, so a run that expects one gets the larger head.
constexpr uint64_t kSmallHeadWords = 4 * kMebiWords;
constexpr uint64_t kLargeHeadWords = 64 * kMebiWords;
constexpr uint64_t kFaultsInDearMemory = 1 << 15;
constexpr uint64_t kFaultsInFreeMemory = 1 << 22;

/// The layer keeps a header in its buffer, and reads until it meets a zero.
constexpr uint64_t kLayerSpareBytes = 1024;
/// The layer's buffer for any small run, so that they can all share a device.
constexpr uint64_t kSmallLayerBytes = 64 << 10;

// Where the layer stops being quick. A message costs microseconds, and on old layers also time in
// proportion to the module. Each place that prints costs more to compile, and on a CPU to run.
constexpr uint64_t kQuickLayerWords = 6 << 10;
constexpr uint64_t kQuickModuleBytes = 16 << 10;
constexpr size_t kQuickPlaces = 8;

// Sharing between lanes takes longer to compile, which only a large output repays.
constexpr uint64_t kSharingItems = 16384;
constexpr size_t kSharingPlaces = 8;
constexpr uint32_t kSharedLanes = 16;

/// A CPU's cores start far apart in the range, so with shares all pages must be ready at once.
constexpr uint64_t kMaxWordsInShares = kMaxBytesReadyAhead / kWordBytes;

uint64_t Times(uint64_t items, uint64_t each) { return Volume({items, each, 1}); }

bool UsesLayer(const KernelCode& code, uint64_t items, Layer wish) {
  if (wish == Layer::kNever || code.shape().print_places == 0) return false;
  return wish == Layer::kAlways ||
         (items <= kMaxQuickLayerItems && code.words().size() * kWordBytes <= kQuickModuleBytes &&
          code.shape().print_places <= kQuickPlaces);
}

bool HasShares(const KernelShape& shape, uint64_t printers, const StreamPlan& plan,
               const DeviceFacts& device) {
  // Unused shares would be read for nothing, and a barrier puts different work-items' calls in
  // order.
  const bool suits_kernel =
      shape.print_places != 0 && !shape.prints_in_branches && !shape.has_barriers;
  const bool suits_device =
      device.shares_host_memory && device.target.HasFeature("storageBuffer8BitAccess");
  return suits_kernel && suits_device && printers >= kSharingItems && !plan.options.has_ring &&
         !plan.options.uses_layer && plan.capacity <= kMaxWordsInShares;
}

uint32_t SharedLanes(const KernelShape& shape, uint64_t items, bool uses_layer,
                     const DeviceFacts& device) {
  // A GPU's compiler already merges a subgroup's atomics.
  const bool pays = (uses_layer || device.is_cpu) && items >= kSharingItems &&
                    shape.print_places != 0 && shape.print_places <= kSharingPlaces;
  const Target& target = device.target;
  const bool is_possible = target.HasFeature("VK_SUBGROUP_FEATURE_BALLOT_BIT") &&
                           target.HasFeature("VK_SUBGROUP_FEATURE_SHUFFLE_BIT") &&
                           target.HasFeature("shaderSubgroupExtendedTypes");
  return pays && is_possible ? std::min(kSharedLanes, target.limits.subgroup_size) : 1;
}

/// It saves about 5 ms of compiling for each place, and costs 20 ns for each call.
bool StoresByExchange(const KernelShape& shape, uint64_t printers, const Target& target) {
  const bool pays = shape.print_places > kQuickPlaces && printers < kSharingItems &&
                    target.Has(QuirkNamed("branching-gathers").value());
  return pays && target.HasFeature("shaderBufferInt64Atomics") &&
         target.HasFeature("shaderSharedInt64Atomics");
}

uint64_t CapacityLimit(const StreamWishes& wishes, const DeviceFacts& device) {
  // Even room that is never touched counts against a limit on the address space.
  static const uint64_t mappable = AddressSpaceLimit() / 8;
  uint64_t bytes = std::min({kMaxRecordBytes, wishes.max_record_bytes, mappable});
  if (!device.shares_host_memory) {
    bytes = std::min({bytes, device.memory_bytes / 4, device.max_allocation});
  }
  return bytes / (2 * kWordBytes) * 2;
}

std::array<uint32_t, 3> ResolveFilter(const WorkItem& only, const Range& range) {
  std::array<uint32_t, 3> from_start{};
  for (size_t i = 0; i < only.size(); ++i) {
    if (only[i] - range.offset[i] >= range.global[i]) {
      Fail(ErrorCode::kInvalidArgument,
           "work-item {} is outside the range, which has size {} and offset {}", ToText(only),
           ToText(range.global), ToText(range.offset));
    }
    from_start[i] = only[i] - range.offset[i];
  }
  return from_start;
}

}  // namespace

DeviceFacts FactsOf(const vulkan::PhysicalDevice& device) {
  return {.name = std::string(device.name()),
          .target = device.target(),
          .is_cpu = device.is_cpu(),
          .shares_host_memory = device.shares_host_memory(),
          .memory_bytes = device.LargestHeap(),
          .max_allocation = device.max_allocation()};
}

StreamPlan PlanStream(const KernelCode& code, const Range& range, const Output& output,
                      const StreamWishes& wishes, const DeviceFacts& device) {
  const KernelShape& shape = code.shape();
  const uint64_t items = Volume(range.global);
  StreamPlan plan;
  StreamOptions& options = plan.options;
  options.work_items = output.sort || output.tag || output.json || output.on_message;
  options.filter = output.only.has_value();
  if (output.only) plan.only = ResolveFilter(*output.only, range);
  if ((options.work_items || options.filter) &&
      std::ranges::max(range.global) - 1 > std::numeric_limits<uint32_t>::max()) {
    Fail(ErrorCode::kLimitExceeded,
         "output cannot be told apart by work-item in a range with a side above 2^32");
  }

  const uint64_t printers = options.filter ? 1 : items;
  const uint64_t most =
      shape.bound ? Times(printers, shape.StreamWords(options.work_items)) : kEndless;
  plan.capacity = plan.head_words = std::min(most, CapacityLimit(wishes, device));
  if (!device.shares_host_memory && plan.capacity > kLargeHeadWords) {
    plan.head_words = wishes.may_time_out ? kLargeHeadWords : kSmallHeadWords;
    options.has_spill = true;
  }
  options.has_ring = most > plan.head_words;
  if (options.has_ring) {
    plan.ring_words = std::bit_floor(std::clamp<uint64_t>(plan.capacity, 2, kRingWords));
  }
  if (shape.may_fault) {
    plan.fault_capacity =
        std::min(items, device.shares_host_memory ? kFaultsInFreeMemory : kFaultsInDearMemory);
  }

  plan.counts_on_device = shape.print_places != 0 && !device.shares_host_memory;

  options.uses_layer = UsesLayer(code, items, wishes.layer);
  if (options.uses_layer && wishes.layer == Layer::kAlways) {
    const uint64_t sent =
        shape.bound ? Times(printers, shape.LayerWords(options.work_items)) : kEndless;
    plan.layer_words = std::min(sent, (wishes.max_layer_bytes - kLayerSpareBytes) / kWordBytes);
  } else if (options.uses_layer) {
    plan.layer_words = kQuickLayerWords;
  }
  options.has_shares = HasShares(shape, printers, plan, device);
  if (!options.has_shares)
    options.shared_lanes = SharedLanes(shape, printers, options.uses_layer, device);
  options.stores_by_exchange = StoresByExchange(shape, printers, device.target);
  return plan;
}

uint32_t LayerBytes(const StreamPlan& plan) {
  return std::max(plan.layer_words * kWordBytes + kLayerSpareBytes, kSmallLayerBytes);
}

}  // namespace clprintf2vk::runtime

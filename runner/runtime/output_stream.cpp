#include "runner/runtime/output_stream.h"

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstring>
#include <functional>
#include <utility>
#include <vector>

namespace clprintf2vk::runtime {
namespace {

using Placement = vulkan::Buffer::Placement;

constexpr size_t kSlots = 256;
constexpr uint64_t kWindowsInFreeMemory = 64 << 20;
constexpr uint64_t kWindowsInDearMemory = 2 << 20;
constexpr uint64_t kCountersInFreeMemory = 8 << 20;
constexpr uint64_t kCountersInDearMemory = 512 << 10;
/// A window that has held more than this goes back to the system.
constexpr uint64_t kMaxKeptWords = 16 << 20;

/// Reading this many from a GPU takes as long as a TallyAdder does.
constexpr uint32_t kMaxTalliesReadInPlace = 4;
/// A CPU's cores each run a long stretch of groups, where a GPU runs neighbours at once.
constexpr uint32_t kCpuTallyShift = 6;

static_assert(sizeof(StreamParameters) <= Arena::kAlignment);
static_assert(CounterBytes(1) % Arena::kAlignment == 0, "each slot has room for a copy");

uint64_t SpillBytes(const StreamPlan& plan) {
  return plan.options.has_spill ? plan.capacity * sizeof(uint32_t) : 0;
}

/// Each read of a GPU's memory takes over a microsecond, and one gets all but the layer's cursor.
StreamCounters ReadCounters(std::span<const std::byte> live_counters, bool uses_layer = false) {
  constexpr size_t kLayerCursor = offsetof(StreamCounters, layer_cursor);
  static_assert(kLayerCursor + sizeof(uint32_t) == sizeof(StreamCounters));
  std::atomic_signal_fence(std::memory_order_seq_cst);  // Makes the compiler read them again.
  StreamCounters counters;
  std::memcpy(static_cast<void*>(&counters), live_counters.data(), kLayerCursor);
  if (uses_layer)
    std::memcpy(&counters.layer_cursor, &live_counters[kLayerCursor], sizeof(uint32_t));
  return counters;
}

/// A kernel that is still running overwrites its ring while the host copies it. This keeps the copy
/// during which it wrote least, with the counters from just before.
void CopyMovingRing(const RecordArea& window, std::span<const std::byte> live_counters,
                    const RecordArea& copy) {
  constexpr int kAttempts = 16;
  std::vector<uint32_t> ring(window.ring().size());
  uint32_t least_written = UINT32_MAX;
  for (int attempt = 0; attempt < kAttempts && least_written > ring.size() / 16; ++attempt) {
    const StreamCounters before = ReadCounters(live_counters);
    std::ranges::copy(window.ring(), ring.begin());
    const uint32_t written = ReadCounters(live_counters).cursor - before.cursor;
    if (written >= least_written) continue;
    least_written = written;
    copy.header().counters = before;
    std::ranges::copy(ring, copy.ring().begin());
  }
}

/// Whether the window alone lacks records, or is still changing.
bool NeedsGathering(const StreamPlan& plan, const RecordArea& window) {
  return window.Overflowed() && (window.header().counters_may_lag || plan.options.has_spill);
}

/// Copies a slot's records into an area of the plan's whole capacity.
void Gather(const OutputStream::Slot& slot, const RecordArea& window, const HostMemory& memory) {
  const RecordArea whole(memory.bytes(), slot.plan);
  window.CopyTo(whole);
  if (!NeedsGathering(slot.plan, window)) return;
  if (window.header().counters_may_lag) return CopyMovingRing(window, slot.counters.bytes(), whole);
  whole.header().head_words = slot.plan.capacity;
  memory.PrepareToWrite(std::as_bytes(whole.UsedHead()));
  slot.spill.buffer->Read(std::as_writable_bytes(whole.UsedHead()), slot.spill.offset);
  // Each record is in one of the two, and the other has zeros there.
  std::ranges::transform(window.UsedHead(), whole.head(), whole.head().begin(), std::bit_or());
}

void ClearSpill(const OutputStream::Slot& slot, const RecordArea& window) {
  if (!slot.plan.options.has_spill || !window.Overflowed()) return;
  const uint64_t words = std::min(window.header().counters.cursor, slot.plan.capacity);
  slot.spill.buffer->Clear(slot.spill.offset, words * sizeof(uint32_t));
}

}  // namespace

OutputStream::OutputStream(std::shared_ptr<vulkan::Context> context, const Sources& sources)
    : context_(std::move(context)),
      in_place_(context_->physical().shares_host_memory()),
      windows_(context_, Placement::kHost, in_place_ ? kWindowsInFreeMemory : kWindowsInDearMemory,
               sources.windows),
      spills_(context_, Placement::kDevice, 0),
      counters_(context_, Placement::kBetween,
                in_place_ ? kCountersInFreeMemory : kCountersInDearMemory,
                in_place_ ? sources.counters : nullptr),
      counter_copies_(context_, Placement::kHost, kSlots * CounterBytes(1)),
      parameters_(context_, kSlots * Arena::kAlignment, Placement::kBetween) {}

bool OutputStream::HasRoom(const StreamPlan& plan, const Range& range) const {
  return used_slots_ < kSlots && windows_.HasRoom(RecordArea::Bytes(plan, plan.head_words)) &&
         spills_.HasRoom(SpillBytes(plan)) && counters_.HasRoom(CounterBytes(plan.options, range));
}

OutputStream::Slot OutputStream::Reserve(const StreamPlan& plan, const Range& range,
                                         std::shared_ptr<HostMemory> destination,
                                         uint64_t shadow_address) {
  Slot slot{.plan = plan, .destination = std::move(destination)};
  slot.window = WindowFor(plan, slot.destination);
  if (plan.options.has_spill) slot.spill = spills_.Take(SpillBytes(plan));
  const uint32_t tallies = TallyCount(range);
  slot.counters = counters_.Take(CounterBytes(plan.options, range));
  std::ranges::fill(slot.counters.bytes(), std::byte{0});
  if (!in_place_ && tallies > kMaxTalliesReadInPlace) {
    if (!tally_adder_) tally_adder_.emplace(context_->device());
    slot.counter_copy = counter_copies_.Take(CounterBytes(1));
  }

  const RecordArea window(slot.window.bytes(), plan);
  window.header().head_words = plan.head_words;
  const auto address_of = [&](const void* part) {
    return slot.window.address() +
           (static_cast<const std::byte*>(part) - slot.window.bytes().data());
  };
  const StreamParameters parameters{
      .head_address = address_of(window.head().data()),
      .ring_address = address_of(window.ring().data()),
      .spill_address = plan.options.has_spill ? slot.spill.address() : 0,
      .faults_address = address_of(window.faults().data()),
      .counters_address =
          plan.counts_on_device ? slot.counters.address() : address_of(&window.header().counters),
      .tallies_address = slot.counters.address() + kTallyStride,
      .shadow_address = shadow_address,
      .row_items = static_cast<uint32_t>(range.global[0]),
      .plane_items = static_cast<uint32_t>(range.global[0] * range.global[1]),
      .head_words = plan.head_words,
      .ring_mask = plan.ring_words - 1,
      .capacity = plan.capacity,
      .fault_capacity = plan.fault_capacity,
      .layer_words = plan.layer_words,
      .tally_shift = context_->physical().is_cpu() ? kCpuTallyShift : 0,
      .tally_mask = tallies - 1,
      .only = plan.only};
  parameters_.Write(std::as_bytes(std::span(&parameters, 1)), used_slots_ * Arena::kAlignment);
  slot.parameters = &ParameterSet(used_slots_++);
  return slot;
}

Slice OutputStream::WindowFor(const StreamPlan& plan,
                              const std::shared_ptr<HostMemory>& destination) {
  const size_t bytes = RecordArea::Bytes(plan, plan.head_words);
  // A GPU must pin the pages, which beats copying them only if there are many. Its ring would
  // have to be gathered in any case.
  const bool saves_a_copy = !plan.options.has_ring && bytes > kWindowsInDearMemory;
  if (destination && (in_place_ || saves_a_copy)) {
    try {
      return {std::make_shared<vulkan::Buffer>(context_, destination), 0, bytes};
    } catch (const Error&) {
      // Some drivers take no pages of the host's, or none that processes share.
      if (in_place_) throw;
    }
  }
  return windows_.Take(bytes);
}

const vulkan::DescriptorSet& OutputStream::ParameterSet(size_t slot) {
  if (slot == parameter_sets_.size()) {
    const vulkan::Binding binding{.type = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER};
    const vulkan::Descriptor buffer = VkDescriptorBufferInfo{
        parameters_.get(), slot * Arena::kAlignment, sizeof(StreamParameters)};
    parameter_sets_.emplace_back(context_->device(), std::span(&binding, 1), std::span(&buffer, 1),
                                 0);
  }
  return parameter_sets_[slot];
}

void OutputStream::RecordCounterCopy(const Slot& slot, VkCommandBuffer commands) const {
  tally_adder_->Record(slot.counters, slot.counter_copy, commands);
}

void OutputStream::CompleteHeader(const Slot& slot, const RecordArea& window,
                                  bool has_ended) const {
  RecordArea::Header& header = window.header();
  const Slice& counters = has_ended && slot.counter_copy.buffer ? slot.counter_copy : slot.counters;
  header.returned = CountReturned(slot.plan.options, counters.bytes());
  if (in_place_) return;
  if (slot.plan.counts_on_device)
    header.counters = ReadCounters(counters.bytes(), slot.plan.options.uses_layer);
  header.counters_may_lag = !has_ended;
}

void OutputStream::Collect(const Slot& slot, bool has_ended,
                           const std::function<void(const RecordArea&)>& use) {
  const RecordArea window(slot.window.bytes(), slot.plan);
  CompleteHeader(slot, window, has_ended);
  if (slot.destination && slot.window.buffer->pages() == slot.destination.get()) return use(window);

  // Whatever `use` does, the next launch here must find zeros.
  const auto clear = [&](const RecordArea* area) {
    if (has_ended) ClearWindow(*area);
  };
  const std::unique_ptr<const RecordArea, decltype(clear)> cleared_at_exit(&window, clear);
  std::shared_ptr<HostMemory> whole = slot.destination;
  if (!whole && NeedsGathering(slot.plan, window)) {
    whole = std::make_shared<HostMemory>(RecordArea::Bytes(slot.plan, slot.plan.capacity),
                                         HostMemory::Sharing::kPrivate);
  }
  const RecordArea records = whole ? RecordArea(whole->bytes(), slot.plan) : window;
  if (whole) Gather(slot, window, *whole);
  if (has_ended) ClearSpill(slot, window);
  use(records);
}

void OutputStream::ClearWindow(const RecordArea& window) {
  if (window.UsedHead().size() > kMaxKeptWords) windows_are_spent_ = true;
  if (!windows_are_spent_) window.Clear();
}

void OutputStream::FreeAllSlots() {
  std::exchange(windows_are_spent_, false) ? windows_.Abandon() : windows_.GiveAllBack();
  spills_.GiveAllBack();
  counters_.GiveAllBack();
  counter_copies_.GiveAllBack();
  used_slots_ = 0;
}

}  // namespace clprintf2vk::runtime

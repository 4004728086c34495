#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>

#include "runner/runtime/arena.h"
#include "runner/runtime/record_area.h"
#include "runner/runtime/tallies.h"
#include "runner/vulkan/descriptors.h"

namespace clprintf2vk::runtime {

/// The memory through which a queue's launches print and report. Each launch has a slot of its own,
/// so its records never depend on what else is in flight.
class OutputStream {
 public:
  struct Slot {
    StreamPlan plan;
    /// The uniform buffer of StreamParameters.
    const vulkan::DescriptorSet* parameters = nullptr;
    Slice window;    ///< A RecordArea with the plan's head.
    Slice spill;     ///< Empty unless the plan has one.
    Slice counters;  ///< The tallies, after StreamCounters that serve unless the window's do.
    /// If not empty, RecordCounterCopy must follow the launch.
    Slice counter_copy;
    std::shared_ptr<HostMemory> destination;
  };

  /// Where an owner wants the memory to come from.
  struct Sources {
    Arena::Source windows;
    Arena::Source counters;  ///< Used only if the device shares the host's memory.
  };

  OutputStream(std::shared_ptr<vulkan::Context> context, const Sources& sources);

  /// It always has when no slot is in use.
  bool HasRoom(const StreamPlan& plan, const Range& range) const;

  /// If `destination` is given, the records end up there. It is a RecordArea of the whole capacity.
  Slot Reserve(const StreamPlan& plan, const Range& range, std::shared_ptr<HostMemory> destination,
               uint64_t shadow_address);

  /// The descriptor set of a slot's StreamParameters. Slots are used in order.
  const vulkan::DescriptorSet& ParameterSet(size_t slot);

  void RecordCounterCopy(const Slot& slot, VkCommandBuffer commands) const;

  /// Gathers the slot's records, and lends them to `use`. If the launch has not ended,
  /// they are those that the host can reach by itself.
  void Collect(const Slot& slot, bool has_ended, const std::function<void(const RecordArea&)>& use);

  /// Needs every slot to have been collected after its launch ended.
  void FreeAllSlots();

 private:
  /// The destination itself if the kernel can write there, and otherwise memory of the device's.
  Slice WindowFor(const StreamPlan& plan, const std::shared_ptr<HostMemory>& destination);
  /// Brings the counters into the window's header.
  void CompleteHeader(const Slot& slot, const RecordArea& window, bool has_ended) const;
  void ClearWindow(const RecordArea& window);

  std::shared_ptr<vulkan::Context> context_;
  bool in_place_;
  Arena windows_;
  Arena spills_;
  Arena counters_;
  Arena counter_copies_;
  std::optional<TallyAdder> tally_adder_;
  bool windows_are_spent_ = false;
  vulkan::Buffer parameters_;
  std::deque<vulkan::DescriptorSet> parameter_sets_;
  size_t used_slots_ = 0;
};

}  // namespace clprintf2vk::runtime

#include "translator/checks/check_barriers.h"

#include "translator/checks/orderings.h"
#include "translator/checks/paired_fault.h"
#include "translator/checks/race_slots.h"
#include "translator/checks/shadow.h"
#include "translator/ir/launch.h"

namespace clprintf2vk::checks {
namespace {

using ir::Builder;
using ir::Inst;
using ir::Value;

// An arrival has the count in its upper word. Below are this flag, a barrier's place and the
// work-item. A return has the place of the last barrier before it.
constexpr uint32_t kHasReturned = 0x80000000;
constexpr unsigned kItemBits = 12;
/// The count of a work-item that has reported, and takes no more part.
constexpr uint32_t kHasReported = 0;

/// What the checks of one kernel share.
struct Meetings {
  Value furthest;  ///< The address of the group's highest arrival.
  Value group;
  uint32_t return_place;

  /// `is_whole` is false if the work-item knows that others of its subgroup are elsewhere.
  void Arrive(Builder& b, uint32_t place, Value is_whole) const {
    const bool returns = place == return_place;
    if (!returns) b.WriteSlot(kLastBarrierSlot, b.U32(place << kItemBits));
    Value count = b.ReadSlot(kMeetingsSlot, 32);
    Value own =
        b.Or(b.Or(ir::LocalIndex(b), b.ReadSlot(kLastBarrierSlot, 32)), returns ? kHasReturned : 0);
    Value arrival = UpdateShadow(b, spv::Op::OpAtomicUMax, furthest, b.Concat(own, count));
    Value other = b.Extract(arrival, 0, 32);
    Value other_count = b.Extract(arrival, 32, 32);

    Value is_level = b.Eq(count, other_count);
    Value is_elsewhere =
        b.Ne(b.And(b.Xor(own, other), returns ? kHasReturned : ~ir::Mask(kItemBits)), 0);
    Value is_at_odds = b.Or(b.ULt(count, other_count), b.And(is_level, is_elsewhere));
    Value takes_part = b.Ne(count, kHasReported);
    Value fails = b.And(takes_part, b.Or(is_at_odds, b.Not(is_whole)));
    b.If(fails, [&] {
      Value second = b.Select(is_at_odds, other, own);
      Value barrier = b.LShr(b.And(second, ~kHasReturned), kItemBits);
      Value has_returned = b.And(is_level, b.Ne(b.And(second, kHasReturned), 0));
      EmitFaultAt(b, {.place = b.U32(place),
                      .detail = b.U64(0),
                      .second_place = b.Select(has_returned, b.U32(return_place), barrier),
                      .second_group = group,
                      .second_item = b.And(second, ir::Mask(kItemBits))});
    });
    b.WriteSlot(kMeetingsSlot,
                b.Select(b.And(takes_part, b.Not(fails)), b.Add(count, 1), b.U32(kHasReported)));
  }
};

/// The first 64 lanes of the subgroup that are here.
Value ActiveLanes(Builder& b) {
  const auto word = [&](uint16_t index) {
    const ir::SubgroupOperation ballot{spv::Op::OpGroupNonUniformBallot, index};
    return b.Emit(
        {.op = ir::Op::kSubgroup, .bits = 32, .is_unchecked = true, .immediate = ballot.Pack()},
        {b.Bool(true)});
  };
  Value low = word(0);
  return b.Concat(low, word(1));
}

}  // namespace

void CheckBarriers(ir::Function& function, Kernel& kernel, Stopping& stopping) {
  // Two calls of one function have a barrier each, on the same line.
  std::vector<CheckedPlace>& places = kernel.checked_places;
  auto next_place = static_cast<uint32_t>(places.size());
  function.ForEachInst([&](const Inst* inst) {
    if (IsGroupBarrier(inst))
      places.push_back({CheckedPlace::Kind::kBarrier, function.module.locations[inst->location]});
  });
  const auto return_place = static_cast<uint32_t>(places.size());
  if (return_place == next_place) return;
  places.push_back({CheckedPlace::Kind::kReturn, {}});

  // A GPU may hang at a barrier that a part of a subgroup reaches, so that part passes it by. In
  // CUDA the rest may have returned, which is allowed.
  const ir::Module& module = function.module;
  const bool counts_lanes =
      !module.is_cuda && module.target.HasFeature("VK_SUBGROUP_FEATURE_BALLOT_BIT");
  Meetings meetings{};
  Value all_lanes = nullptr;
  ir::EmitAtEntry(function, [&](Builder& b) {
    meetings = {ReserveForGroup(b, kernel, sizeof(uint64_t)), GroupIndex(b), return_place};
    if (counts_lanes) all_lanes = ActiveLanes(b);
    b.WriteSlot(kMeetingsSlot, b.U32(1));
  });
  ir::Rewrite(function, [&](Builder& b, Inst* inst) -> Value {
    if (!IsGroupBarrier(inst)) return inst;
    Value is_whole = counts_lanes ? b.Eq(ActiveLanes(b), all_lanes) : b.Bool(true);
    meetings.Arrive(b, next_place++, is_whole);
    b.If(is_whole, [&] { b.Append(inst); });
    return nullptr;
  });
  if (module.is_cuda) return;
  stopping.AtTheEnd(
      [meetings](Builder& b) { meetings.Arrive(b, meetings.return_place, b.Bool(true)); });
}

}  // namespace clprintf2vk::checks

#include "translator/checks/stamps.h"

#include <bit>

#include "translator/checks/orderings.h"
#include "translator/checks/race_slots.h"
#include "translator/checks/shadow.h"
#include "translator/ir/launch.h"
#include "translator/ir/warp.h"

namespace clprintf2vk::checks {
namespace {

using ir::Builder;
using ir::Op;
using ir::Space;
using ir::Value;

constexpr uint32_t kStampBits = 63;
/// A warp's turn counts in its low bits the meetings of only some of its lanes.
constexpr uint32_t kPartialTurns = 15;

/// The bits that every number below `count` fits in.
Value WidthBelow(Builder& b, Value count) {
  return b.Add(b.Emit(Op::kFindMsb, 32, {b.Sub(count, 1)}), 1);
}

uint32_t SlotOf(uint32_t first, Space space) { return first + (space == Space::kLocal ? 1 : 0); }

}  // namespace

Stamps::Stamps(Builder& b, const Needs& needs) : needs_(needs), group_(GroupIndex(b)) {
  Value groups = b.U32(1);
  for (uint32_t dimension = 0; dimension < 3; ++dimension)
    groups = b.Mul(groups, ir::ReadLaunchField(b, LaunchField::Kind::kGroupCount, dimension));
  widths_.fill(b.U32(0));
  widths_[kPlace] = b.U32(std::bit_width(needs.places - 1));
  widths_[kItem] = WidthBelow(b, FullGroupItems(b));
  widths_[kGroup] = WidthBelow(b, groups);
  if (needs.has_teams) widths_[kTeam] = widths_[kItem];

  Value spare = b.U32(kStampBits);
  for (Value width : widths_) spare = b.Sub(spare, width);
  const uint32_t clocks = 1 + (needs.has_teams ? 1 : 0) + (needs.has_releases ? 1 : 0);
  Value each = b.Binary(Op::kUDiv, b.Max(true, spare, b.U32(clocks)), clocks);
  widths_[kEpoch] = b.Min(false, each, b.U32(needs.has_teams ? 15 : 31));
  if (needs.has_teams) widths_[kTurn] = widths_[kEpoch];
  if (needs.has_releases) widths_[kRelease] = widths_[kEpoch];

  Value shift = b.U32(0);
  for (size_t field = 0; field < kFieldCount; ++field) {
    shifts_[field] = b.Resize(shift, 64);
    masks_[field] = b.Shl(b.Resize(Last(b, static_cast<Field>(field)), 64), shifts_[field]);
    shift = b.Add(shift, widths_[field]);
  }
  identity_ = identity_mask_ = b.U64(0);
  for (const Field field : {kItem, kTeam, kGroup}) {
    identity_ = b.Or(identity_, b.Shl(b.Resize(Own(b, field), 64), shifts_[field]));
    identity_mask_ = b.Or(identity_mask_, masks_[field]);
  }
  for (const Space space : {Space::kGlobal, Space::kLocal})
    b.WriteSlot(SlotOf(kEpochSlots, space), b.U32(1));
  b.WriteSlot(kReleaseSlot, b.U32(1));
}

Value Stamps::Last(Builder& b, Field field) const {
  return b.Sub(b.Shl(b.U32(1), widths_[field]), 1);
}

Value Stamps::IsLast(Builder& b, Value count, Field field) const {
  return b.Eq(count, Last(b, field));
}

Value Stamps::Next(Builder& b, Value count, Field field) const {
  return b.Min(false, b.Add(count, 1), Last(b, field));
}

Value Stamps::Own(Builder& b, Field field, Space space) const {
  switch (field) {
    case kGroup: return group_;
    case kEpoch: return b.ReadSlot(SlotOf(kEpochSlots, space), 32);
    case kTurn: return b.ReadSlot(SlotOf(kTurnSlots, space), 32);
    case kItem: return ir::LocalIndex(b);
    case kRelease: return b.ReadSlot(kReleaseSlot, 32);
    case kTeam:
      if (!needs_.has_teams) return b.U32(0);
      return b.module().is_cuda ? b.Binary(Op::kUDiv, ir::LocalIndex(b), ir::kWarpLanes)
                                : ir::DeviceBuiltin(b, spv::BuiltIn::SubgroupId);
    default: return b.U32(0);
  }
}

Value Stamps::Now(Builder& b, Space space, uint32_t releases_back) const {
  Value stamp = identity_;
  const auto add = [&](Field field, Value count) {
    stamp = b.Or(stamp, b.Shl(b.Resize(count, 64), shifts_[field]));
  };
  add(kEpoch, Own(b, kEpoch, space));
  if (needs_.has_teams) add(kTurn, Own(b, kTurn, space));
  if (needs_.has_releases) add(kRelease, b.Sub(Own(b, kRelease), releases_back));
  return stamp;
}

Value Stamps::Get(Builder& b, Value stamp, Field field) const {
  return b.And(b.Resize(b.LShr(stamp, shifts_[field]), 32), Last(b, field));
}

Value Stamps::Mirror(Builder& b, Value stamp) const { return b.Xor(stamp, identity_mask_); }

Value Stamps::EpochStart(Builder& b, Value stamp) const {
  return b.Shl(Get(b, stamp, kEpoch), widths_[kTurn]);
}

Value Stamps::Clock(Builder& b, Value stamp) const {
  return b.Or(EpochStart(b, stamp), Get(b, stamp, kTurn));
}

Stamps::Distance Stamps::Compare(Builder& b, Space space, Value own, Value other) const {
  Value difference = b.Xor(own, other);
  const auto differs = [&](Field field) { return b.Ne(b.And(difference, masks_[field]), 0); };
  const auto is_same_time = [&](Field clock) {
    return b.Not(b.Or(differs(clock), IsLast(b, Own(b, clock, space), clock)));
  };
  Value is_same_epoch = is_same_time(kEpoch);
  Value is_same_turn = needs_.has_teams ? b.And(is_same_epoch, is_same_time(kTurn)) : is_same_epoch;
  return {space == Space::kLocal ? b.Bool(false) : differs(kGroup),
          b.And(is_same_epoch, differs(kTeam)), b.And(is_same_turn, differs(kItem))};
}

/// The lanes that meet may have passed different numbers of meetings.
Value Stamps::TurnAfter(Builder& b, const ir::Inst* meeting, Value turn) const {
  if (meeting->op == Op::kWarp) {
    Value is_whole = b.Eq(meeting->operands[0], ~uint64_t{0});
    return Next(b, b.Select(is_whole, b.Or(turn, kPartialTurns), turn), kTurn);
  }
  const ir::SubgroupOperation highest{spv::Op::OpGroupNonUniformUMax};
  return Next(b, b.Emit(Op::kSubgroup, 32, {turn}, highest.Pack()), kTurn);
}

void Stamps::Pass(Builder& b, const ir::Inst* meeting) const {
  for (const Space space : {Space::kGlobal, Space::kLocal}) {
    Value orders = Orders(b, meeting, space);
    if (orders->is(0)) continue;
    Value turn = Own(b, kTurn, space);
    const bool is_group = IsGroupBarrier(meeting);
    b.WriteSlot(SlotOf(kTurnSlots, space),
                b.Select(orders, is_group ? b.U32(0) : TurnAfter(b, meeting, turn), turn));
    if (!is_group) continue;
    Value epoch = Own(b, kEpoch, space);
    b.WriteSlot(SlotOf(kEpochSlots, space), b.Select(orders, Next(b, epoch, kEpoch), epoch));
  }
}

void Stamps::PassRelease(Builder& b) const {
  b.WriteSlot(kReleaseSlot, Next(b, Own(b, kRelease), kRelease));
}

}  // namespace clprintf2vk::checks

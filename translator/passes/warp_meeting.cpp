#include "translator/passes/warp_meeting.h"

#include <utility>

#include "translator/ir/launch.h"
#include "translator/ir/warp.h"

namespace clprintf2vk {
namespace {

using ir::kWarpLanes;
using ir::Value;

constexpr uint32_t kWordBytes = 4;
constexpr uint32_t kWordsInWarp = 16;
constexpr ir::Access kAccess{ir::Space::kLocal, kWordBytes};

/// A block's flags have the bit `1 << wait` if any thread waits so, and this one if any moved.
constexpr uint32_t kMovedFlag = 1 << 8;
constexpr uint32_t Flag(WarpMeeting::Wait wait) { return 1U << static_cast<uint32_t>(wait); }

ir::Variable* NewArray(ir::Module& module, uint32_t bytes, uint32_t bytes_per_thread) {
  ir::Variable model{
      .name = "warp exchange", .space = ir::Space::kLocal, .size = bytes, .align = kWordBytes};
  if (bytes_per_thread != 0) {
    model.dynamic_sizes = {
        {ir::LaunchConstantId(module, LaunchConstant::Kind::kGroupItems), bytes_per_thread}};
  }
  return module.NewVariable(std::move(model));
}

}  // namespace

WarpMeeting::WarpMeeting(ir::Builder& builder, const Needs& needs)
    : b_(builder),
      needs_(needs),
      self_(ir::LocalIndex(b_)),
      lane_(b_.And(self_, kWarpLanes - 1)),
      lane_bit_(b_.Shl(b_.U32(1), lane_)),
      masks_(NewArray(b_.module(), 0, kWordBytes)),
      values_(NewArray(b_.module(), 0, kWordBytes)),
      // The fixed part is for a last warp that is not full.
      warps_(
          NewArray(b_.module(), kWordsInWarp * kWordBytes, kWordsInWarp * kWordBytes / kWarpLanes)),
      flags_(NewArray(b_.module(), 2 * kWordBytes, 0)) {
  static_assert(2 * kWordsInRound < kWordsInWarp);
  if (needs_.partial_masks) b_.If(b_.Eq(lane_, 0), [&] { Store(ReturnedLanes(), b_.U32(0)); });
  Clear(b_.U32(0));
  b_.GroupBarrier();
}

WarpMeeting::Verdict WarpMeeting::Meet(const Arrival& arrival) {
  Value round = arrival.round;
  Value is_masked = Waits(arrival, Wait::kMask);
  Value is_converging = Waits(arrival, Wait::kConvergence);
  Announce(arrival);
  b_.GroupBarrier();

  Value flags = Load(BlockFlags(round));
  Value live = LiveLanes();
  Value peers = b_.And(arrival.mask, live);
  if (needs_.masks) Link(arrival, peers);
  Value is_ballot = b_.Eq(arrival.lane, kWarpLanes);
  Value taken = needs_.values ? Take(arrival, live) : b_.U32(0);
  if (needs_.votes) {
    UpdateIf(b_.And(is_masked, b_.And(is_ballot, b_.Ne(arrival.value, 0))), spv::Op::OpAtomicOr,
             WordOf(round, kVotes), lane_bit_);
  }
  Value is_first = b_.Bool(false);
  if (needs_.convergence) {
    is_first =
        b_.And(is_converging, b_.Eq(Load(WordOf(round, kFirstConverging)), b_.Not(arrival.site)));
  }
  if (needs_.active_lanes)
    UpdateIf(is_first, spv::Op::OpAtomicOr, WordOf(round, kConverged), lane_bit_);
  Clear(b_.Add(round, 1));
  b_.GroupBarrier();

  const auto has_none = [&](uint32_t wanted) { return b_.Eq(b_.And(flags, wanted), 0); };
  const auto gathered = [&](bool is_needed, Word word) {
    return is_needed ? Load(WordOf(round, word)) : b_.U32(0);
  };
  // A lane that its own mask leaves out is waited for by none, and waits for none.
  Value have_met = b_.Or(b_.Eq(b_.And(arrival.mask, lane_bit_), 0),
                         b_.Eq(b_.And(peers, b_.Not(gathered(needs_.masks, kLinked))), 0));
  // After a round in which nothing moved, only those that wait for convergence can still give way.
  Value is_stuck =
      b_.And(b_.And(is_masked, b_.Not(have_met)), has_none(kMovedFlag | Flag(Wait::kConvergence)));
  constexpr uint32_t kOnTheWay =
      Flag(Wait::kNothing) | Flag(Wait::kMask) | Flag(Wait::kConvergence);

  Value may_move = b_.Or(Waits(arrival, Wait::kNothing), is_stuck);
  may_move = b_.Or(may_move, b_.And(is_masked, have_met));
  may_move = b_.Or(may_move, b_.And(Waits(arrival, Wait::kBarrier), has_none(kOnTheWay)));
  Value result = b_.Select(is_ballot, b_.And(gathered(needs_.votes, kVotes), arrival.mask), taken);
  if (needs_.convergence) {
    Value is_earliest = b_.ULt(gathered(needs_.masks, kFirstMasked), b_.Not(arrival.site));
    may_move = b_.Or(may_move, b_.And(is_first, b_.Or(is_earliest, has_none(kMovedFlag))));
    result = b_.Select(is_converging, gathered(needs_.active_lanes, kConverged), result);
  }
  return {.may_move = may_move,
          .result = result,
          .is_stuck = is_stuck,
          .is_over = has_none(kOnTheWay | Flag(Wait::kBarrier))};
}

void WarpMeeting::Announce(const Arrival& arrival) {
  Value is_masked = Waits(arrival, Wait::kMask);
  Value has_returned = Waits(arrival, Wait::kForever);
  b_.If(arrival.has_moved, [&] {
    if (needs_.partial_masks)
      Store(Element(masks_, self_), b_.Select(is_masked, arrival.mask, b_.U32(0)));
    if (needs_.values) Store(Element(values_, self_), arrival.value);
  });
  if (needs_.partial_masks) {
    UpdateIf(b_.And(arrival.has_moved, has_returned), spv::Op::OpAtomicOr, ReturnedLanes(),
             lane_bit_);
  }
  UpdateIf(b_.Or(arrival.has_moved, b_.Not(has_returned)), spv::Op::OpAtomicOr,
           BlockFlags(arrival.round),
           b_.Or(b_.Shl(b_.U32(1), arrival.wait),
                 b_.Select(arrival.has_moved, b_.U32(kMovedFlag), b_.U32(0))));
  if (!needs_.convergence) return;
  UpdateIf(b_.Or(is_masked, Waits(arrival, Wait::kConvergence)), spv::Op::OpAtomicUMax,
           b_.PtrAdd(WordOf(arrival.round, kFirstConverging),
                     b_.Select(is_masked, b_.U64(kWordBytes), b_.U64(0))),
           b_.Not(arrival.site));
}

// Where every mask is the whole warp, lanes that have returned stay in, and link themselves.
Value WarpMeeting::LiveLanes() {
  Value count = b_.Min(false, b_.Sub(ir::GroupItems(b_), b_.Sub(self_, lane_)), b_.U32(kWarpLanes));
  Value lanes = b_.LShr(b_.U32(~0U), b_.Sub(b_.U32(kWarpLanes), count));
  return needs_.partial_masks ? b_.And(lanes, b_.Not(Load(ReturnedLanes()))) : lanes;
}

Value WarpMeeting::Take(const Arrival& arrival, Value live) {
  Value source = b_.And(arrival.lane, kWarpLanes - 1);
  Value has_source = b_.Ne(b_.And(b_.LShr(live, source), 1), 0);
  Value taken = Load(CellOfLane(values_, b_.Select(has_source, source, lane_)));
  return b_.Select(has_source, taken, b_.U32(0));
}

// The lanes of a mask form a ring, and each compares its mask with the next one's. If all agree,
// all wait with that one mask, which saves each from reading 32 cells.
void WarpMeeting::Link(const Arrival& arrival, Value peers) {
  if (!needs_.partial_masks) {
    return UpdateIf(b_.Or(Waits(arrival, Wait::kMask), Waits(arrival, Wait::kForever)),
                    spv::Op::OpAtomicOr, WordOf(arrival.round, kLinked), lane_bit_);
  }
  Value lower = b_.And(peers, b_.Sub(lane_bit_, 1));
  Value next =
      b_.Emit(ir::Op::kFindMsb, 32, {b_.Select(b_.Ne(lower, 0), lower, b_.Or(peers, lane_bit_))});
  Value agrees = b_.Eq(Load(CellOfLane(masks_, next)), arrival.mask);
  UpdateIf(b_.And(Waits(arrival, Wait::kMask), agrees), spv::Op::OpAtomicOr,
           WordOf(arrival.round, kLinked), lane_bit_);
}

void WarpMeeting::Clear(Value round) {
  b_.If(b_.Eq(lane_, 0), [&] {
    const std::pair<Word, bool> uses[] = {{kLinked, needs_.masks},
                                          {kVotes, needs_.votes},
                                          {kFirstConverging, needs_.convergence},
                                          {kFirstMasked, needs_.convergence && needs_.masks},
                                          {kConverged, needs_.active_lanes}};
    for (const auto& [word, is_used] : uses) {
      if (is_used) Store(WordOf(round, word), b_.U32(0));
    }
  });
  b_.If(b_.Eq(self_, 0), [&] { Store(BlockFlags(round), b_.U32(0)); });
}

Value WarpMeeting::Waits(const Arrival& arrival, Wait wait) {
  if ((wait == Wait::kMask && !needs_.masks) || (wait == Wait::kConvergence && !needs_.convergence))
    return b_.Bool(false);
  return b_.Eq(arrival.wait, static_cast<uint32_t>(wait));
}

Value WarpMeeting::Element(ir::Variable* array, Value index) {
  return b_.PtrAdd(b_.Address(array), b_.Mul(b_.Resize(index, 64), kWordBytes));
}

Value WarpMeeting::CellOfLane(ir::Variable* cells, Value lane) {
  return Element(cells, b_.Add(b_.Sub(self_, lane_), lane));
}

Value WarpMeeting::WordOf(Value round, uint32_t word) {
  Value first = b_.Mul(b_.Binary(ir::Op::kUDiv, self_, kWarpLanes), kWordsInWarp);
  Value set = b_.Mul(b_.And(round, 1), uint32_t{kWordsInRound});
  return Element(warps_, b_.Add(b_.Add(first, set), word));
}

Value WarpMeeting::ReturnedLanes() { return WordOf(b_.U32(0), 2 * kWordsInRound); }

Value WarpMeeting::BlockFlags(Value round) { return Element(flags_, b_.And(round, 1)); }

Value WarpMeeting::Load(Value address) { return b_.Load(address, 32, kAccess); }

void WarpMeeting::Store(Value address, Value value) { b_.Store(address, value, kAccess); }

void WarpMeeting::UpdateIf(Value condition, spv::Op op, Value address, Value value) {
  b_.If(condition, [&] { b_.Atomic(op, 32, address, ir::Space::kLocal, std::span(&value, 1)); });
}

}  // namespace clprintf2vk

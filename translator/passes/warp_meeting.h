#pragma once

#include "translator/ir/builder.h"

namespace clprintf2vk {

/// The code in which all the threads of a block learn, after each round of ScheduleWarps, which of
/// them may go on. They tell each other through local memory, between two barriers.
class WarpMeeting {
 public:
  /// What a thread waits for.
  enum class Wait : uint32_t { kNothing, kBarrier, kMask, kConvergence, kForever };

  /// Where a thread stands. All have 32 bits, but `has_moved`.
  struct Arrival {
    ir::Value has_moved;  ///< It ran in this round.
    ir::Value wait;
    ir::Value site;  ///< Its place in the order of the code.
    ir::Value mask;
    ir::Value value;
    ir::Value lane;  ///< Whose value it takes, or kWarpLanes for a ballot.
    ir::Value round;
  };

  struct Verdict {
    ir::Value may_move;
    ir::Value result;   ///< That of its Op::kWarp.
    ir::Value is_over;  ///< Every thread has returned. The same in all of them.
  };

  /// Emits what must come before the first round. Without `has_convergence`, no thread may wait for
  /// Wait::kConvergence.
  WarpMeeting(ir::Builder& builder, bool has_convergence);

  Verdict Meet(const Arrival& arrival);

 private:
  /// What the lanes of a warp gather in one round. Odd and even rounds have a set each, so that one
  /// can be cleared while the other is read.
  enum Word : uint32_t {
    kLinked,           ///< The lanes whose mask is also that of the next lane in it.
    kVotes,            ///< The lanes whose ballot is true.
    kFirstConverging,  ///< The complement of the lowest site that waits for convergence.
    kFirstMasked,      ///< Likewise, for a mask.
    kConverged,        ///< The lanes at the site of kFirstConverging.
    kWordsInRound,
  };

  void Announce(const Arrival& arrival);
  ir::Value LiveLanes();
  void Link(const Arrival& arrival, ir::Value peers);
  void Clear(ir::Value round);

  ir::Value Waits(const Arrival& arrival, Wait wait);
  ir::Value Element(ir::Variable* array, ir::Value index);
  ir::Value CellOfLane(ir::Variable* cells, ir::Value lane);
  ir::Value WordOf(ir::Value round, uint32_t word);
  ir::Value ReturnedLanes();
  ir::Value BlockFlags(ir::Value round);
  ir::Value Load(ir::Value address);
  void Store(ir::Value address, ir::Value value);
  void UpdateIf(ir::Value condition, spv::Op op, ir::Value address, ir::Value value);

  ir::Builder& b_;
  bool has_convergence_;
  ir::Value self_;
  ir::Value lane_;
  ir::Value lane_bit_;
  ir::Variable* masks_;   ///< A cell for each thread.
  ir::Variable* values_;  ///< Likewise.
  ir::Variable* warps_;
  ir::Variable* flags_;
};

}  // namespace clprintf2vk

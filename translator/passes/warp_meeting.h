#pragma once

#include "translator/ir/builder.h"

namespace clprintf2vk {

/// The code in which all the threads of a block learn, after each round of ScheduleWarps, which of
/// them may go on. They tell each other through local memory, between two barriers.
class WarpMeeting {
 public:
  /// What a thread waits for.
  enum class Wait : uint32_t { kNothing, kBarrier, kMask, kConvergence, kForever };

  /// What the kernel's sites ask for. Each access to local memory costs lavapipe milliseconds of
  /// compiling, so a meeting has only those that they need.
  struct Needs {
    bool masks = false;          ///< Some wait for Wait::kMask.
    bool partial_masks = false;  ///< Not all of those name the whole warp.
    bool values = false;         ///< Some are shuffles.
    bool votes = false;          ///< Some are ballots that may be true.
    bool convergence = false;    ///< Some wait for Wait::kConvergence.
    bool active_lanes = false;   ///< Some of those use their result.
  };

  /// Where a thread stands. All have 32 bits, but `has_moved`.
  struct Arrival {
    ir::Value has_moved;  ///< It ran in this round.
    ir::Value wait;
    ir::Value site;  ///< Its place in the order of the code.
    ir::Value mask;
    ir::Value value;  ///< 0 once it has returned.
    ir::Value lane;   ///< Whose value it takes, or kWarpLanes for a ballot.
    ir::Value round;
  };

  struct Verdict {
    ir::Value may_move;
    ir::Value result;  ///< The two halves of that of its Op::kWarp.
    ir::Value is_stuck;
    ir::Value is_over;  ///< Every thread has returned. The same in all of them.
  };

  /// Emits what must come before the first round.
  WarpMeeting(ir::Builder& builder, const Needs& needs);

  Verdict Meet(const Arrival& arrival);

 private:
  /// What the lanes of a warp gather in one round. Odd and even rounds have a set each, so that one
  /// can be cleared while the other is read.
  enum Word : uint32_t {
    kLinked,           ///< The lanes that hold up none of those in their mask.
    kVotes,            ///< The lanes whose ballot is true.
    kFirstConverging,  ///< The complement of the lowest site that waits for convergence.
    kFirstMasked,      ///< Likewise, for a mask.
    kConverged,        ///< The lanes at the site of kFirstConverging.
    kWordsInRound,
  };

  void Announce(const Arrival& arrival);
  ir::Value LiveLanes();
  ir::Value Take(const Arrival& arrival, ir::Value live);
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
  Needs needs_;
  ir::Value self_;
  ir::Value lane_;
  ir::Value lane_bit_;
  ir::Variable* masks_;   ///< A cell for each thread.
  ir::Variable* values_;  ///< Likewise.
  ir::Variable* warps_;
  ir::Variable* flags_;
};

}  // namespace clprintf2vk

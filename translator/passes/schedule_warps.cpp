#include "translator/passes/schedule_warps.h"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>
#include <utility>
#include <vector>

#include "translator/ir/builder.h"
#include "translator/ir/cfg.h"
#include "translator/ir/loop_facts.h"
#include "translator/ir/ssa.h"
#include "translator/ir/warp.h"
#include "translator/passes/make_reducible.h"
#include "translator/passes/simplify.h"
#include "translator/passes/split_wide_joins.h"
#include "translator/passes/warp_meeting.h"

namespace clprintf2vk {
namespace {

using ir::Block;
using ir::Builder;
using ir::Inst;
using ir::Op;
using ir::Value;
using ir::WarpOperation;
using Wait = WarpMeeting::Wait;

enum Slot : uint32_t { kMayMove, kWait, kSite, kMask, kValue, kLane, kRound, kResult, kSlotCount };

constexpr uint32_t kStartSite = 0;
constexpr uint32_t kNoSite = ~uint32_t{0};

bool Is(const Inst* inst, WarpOperation operation) {
  return inst->op == Op::kWarp && inst->immediate == static_cast<uint64_t>(operation);
}

bool IsConvergence(const Inst* inst) { return Is(inst, WarpOperation::kConverge); }

bool IsBlockBarrier(const Inst* inst) {
  return inst->op == Op::kBarrier &&
         inst->operands[0]->is(static_cast<uint32_t>(spv::Scope::Workgroup));
}

/// Whether a loop with it may be waiting for another thread, as for a lock.
bool MayPoll(const Inst* inst) {
  if (inst->op != Op::kAtomic) return inst->op == Op::kLoad && inst->is_volatile;
  const auto op = static_cast<spv::Op>(inst->immediate);
  return op == spv::Op::OpAtomicCompareExchange || op == spv::Op::OpAtomicExchange;
}

struct Site {
  Wait wait = Wait::kNothing;
  uint32_t number = 0;
  Block* before = nullptr;  ///< The code is cut between these two.
  Block* after = nullptr;
};

class Scheduler {
 public:
  explicit Scheduler(ir::Function& function)
      : function_(function), b_(function), first_slot_(ir::DemotePhis(function)) {}

  void Run() {
    FindSites();
    CutAtSites();
    BuildRounds();
    ir::SortBlocks(function_);
    ir::DemoteStrandedValues(function_, first_slot_ + kSlotCount);
    SplitWideJoins(function_);
    ir::BuildSsa(function_);
    // A round may start in the middle of a loop.
    MakeReducible(function_);
    Simplify(function_);
  }

 private:
  /// Sites are numbered in the order in which lanes in lockstep would come to them: a loop's are
  /// together, before those that follow it.
  void FindSites() {
    const ir::LoopForest loops(function_);
    const auto converging = ir::LoopsWith(function_, loops, IsConvergence);
    const auto polling = ir::LoopsWith(function_, loops, MayPoll);
    std::multimap<std::vector<uint32_t>, Site*> in_order;
    for (Block* block : function_.blocks) {
      const ir::Loop* innermost = loops.LoopOf(block);
      const auto add = [&](const Inst* inst, Wait wait, uint32_t place) {
        std::vector<uint32_t> path{place};
        for (const ir::Loop* loop = innermost; loop != nullptr; loop = loop->parent)
          path.insert(path.begin(), loop->header->index);
        in_order.emplace(std::move(path), &(sites_[inst] = Site{wait}));
        has_convergence_ |= wait == Wait::kConvergence;
      };
      // A lane starts a lap only when the others have ended theirs, and one that polls gives way.
      if (innermost != nullptr && innermost->header == block &&
          (converging.contains(innermost) || polling.contains(innermost))) {
        add(MarkLap(block), converging.contains(innermost) ? Wait::kConvergence : Wait::kNothing,
            kNoSite);
      }
      for (const Inst* inst : block->insts) {
        if (sites_.contains(inst)) continue;
        if (IsBlockBarrier(inst)) add(inst, Wait::kBarrier, block->index);
        if (inst->op == Op::kWarp)
          add(inst, IsConvergence(inst) ? Wait::kConvergence : Wait::kMask, block->index);
      }
    }
    for (const auto& [path, site] : in_order) {
      ordered_.push_back(site);
      site->number = static_cast<uint32_t>(ordered_.size());
    }
  }

  /// Something for a site to stand at, first in a loop's header.
  const Inst* MarkLap(Block* header) {
    Inst* mark = function_.NewInst({.op = Op::kWarp, .bits = 64}, {});
    mark->block = header;
    header->insts.insert(header->insts.begin(), mark);
    return mark;
  }

  void CutAtSites() {
    ir::Rewrite(function_, [&](Builder& b, Inst* inst) -> Value {
      const auto found = sites_.find(inst);
      if (found == sites_.end()) return inst;
      Site& site = found->second;
      Write(b, kWait, b.U32(static_cast<uint32_t>(site.wait)));
      Write(b, kSite, b.U32(site.number));
      if (site.wait == Wait::kMask) {
        Write(b, kMask, inst->operands[0]);
        Write(b, kValue, inst->operands[1]);
        Write(b, kLane,
              Is(inst, WarpOperation::kBallot) ? b.U32(ir::kWarpLanes)
                                               : b.And(inst->operands[2], ir::kWarpLanes - 1));
      }
      site.before = b.block();
      site.after = function_.NewBlock();
      b.Branch(site.after);
      b.Start(site.after);
      return inst->op == Op::kWarp ? Read(b, kResult, 64) : nullptr;
    });
  }

  void BuildRounds() {
    const std::vector<Block*> code = std::exchange(function_.blocks, {});
    Block* round = function_.NewBlock();
    Block* meeting_place = function_.NewBlock();
    Block* end = function_.NewBlock();

    b_.Start(function_.NewBlock());
    WarpMeeting meeting(b_, has_convergence_);
    Write(b_, kMayMove, b_.Bool(true));
    Write(b_, kSite, b_.U32(kStartSite));
    b_.Branch(round);

    std::vector<std::pair<uint64_t, Block*>> starts{{kStartSite, code.front()}};
    for (Block* block : code) {
      function_.AppendBlock(block);
      if (!block->successors.empty()) continue;
      Reopen(block);
      Write(b_, kWait, b_.U32(static_cast<uint32_t>(Wait::kForever)));
      b_.Branch(meeting_place);
    }
    for (const Site* site : ordered_) {
      Reopen(site->before);
      b_.Branch(meeting_place);
      site->after->predecessors.clear();
      starts.emplace_back(site->number, site->after);
    }

    b_.Start(round);
    Value may_move = Read(b_, kMayMove, 1);
    b_.Switch(b_.Select(may_move, Read(b_, kSite), b_.U32(kNoSite)), meeting_place, starts);

    b_.Start(meeting_place);
    const WarpMeeting::Verdict verdict = meeting.Meet({.has_moved = may_move,
                                                       .wait = Read(b_, kWait),
                                                       .site = Read(b_, kSite),
                                                       .mask = Read(b_, kMask),
                                                       .value = Read(b_, kValue),
                                                       .lane = Read(b_, kLane),
                                                       .round = Read(b_, kRound)});
    Write(b_, kMayMove, verdict.may_move);
    Write(b_, kResult, verdict.result);
    Write(b_, kRound, b_.Add(Read(b_, kRound), 1));
    b_.CondBranch(verdict.is_over, end, round);
    b_.Start(end);
    b_.Return();
  }

  /// Takes a block's terminator away, and continues there.
  void Reopen(Block* block) {
    block->insts.pop_back();
    block->successors.clear();
    b_.set_block(block);
  }

  Value Read(Builder& b, Slot slot, unsigned bits = 32) const {
    return b.ReadSlot(first_slot_ + slot, bits);
  }
  void Write(Builder& b, Slot slot, Value value) const { b.WriteSlot(first_slot_ + slot, value); }

  ir::Function& function_;
  Builder b_;
  uint32_t first_slot_;
  std::unordered_map<const Inst*, Site> sites_;
  std::vector<Site*> ordered_;
  bool has_convergence_ = false;
};

}  // namespace

void ScheduleWarps(ir::Function& function) {
  if (function.Contains(Op::kWarp)) Scheduler(function).Run();
}

}  // namespace clprintf2vk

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
#include "translator/ir/reuse_slots.h"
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

/// Each slot that the sites write costs a phi at every join of the round, so there are few.
enum Slot : uint32_t { kTarget, kStand, kMask, kValue, kRound, kResult, kIsStuck, kSlotCount };

/// A target says where a thread goes in a round. Those after these two are places in the code.
enum Target : uint32_t { kStays, kHasArrived, kFirstSite };

/// A stand holds the thread's Wait, the lane that it reads, and the number of its site.
constexpr unsigned kWaitBits = 3;
constexpr unsigned kLaneBits = 6;
constexpr unsigned kSiteShift = kWaitBits + kLaneBits;
static_assert(kFirstSite + ir::Module::kMaxInstructions <= ir::Mask(32 - kSiteShift));

constexpr uint32_t kWholeWarp = ~uint32_t{0};
constexpr uint32_t kEndOfLoop = ~uint32_t{0};

bool Is(const Inst* inst, WarpOperation operation) {
  return inst->op == Op::kWarp && inst->immediate == static_cast<uint64_t>(operation);
}

bool IsConvergence(const Inst* inst) { return Is(inst, WarpOperation::kConverge); }

bool HasMask(const Inst* inst) {
  return inst->op == Op::kWarp && ir::WaitsForMask(static_cast<WarpOperation>(inst->immediate));
}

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
      : function_(function), b_(function), first_slot_(ir::DemotePhis(function)) {
    detours_.first_slot = first_slot_;
    detours_.end_slot = first_slot_ + kSlotCount;
  }

  void Run() {
    FindNeeds();
    FindSites();
    CutAtSites();
    BuildRounds();
    ir::SortBlocks(function_);
    ir::DemoteStrandedValues(function_, detours_.end_slot);
    ir::ReuseSlots(function_, detours_);
    SplitWideJoins(function_);
    ir::BuildSsa(function_);
    // A round may start in the middle of a loop.
    MakeReducible(function_);
    Simplify(function_);
  }

 private:
  void FindNeeds() {
    function_.ForEachInst([&](const Inst* inst) {
      needs_.active_lanes |= std::ranges::any_of(inst->operands, IsConvergence);
      needs_.convergence |= IsConvergence(inst);
      if (!HasMask(inst)) return;
      needs_.masks = true;
      needs_.partial_masks |= !inst->operands[0]->is(kWholeWarp);
      needs_.values |= Is(inst, WarpOperation::kShuffle);
      needs_.votes |= Is(inst, WarpOperation::kBallot) && !inst->operands[1]->is(0);
    });
  }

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
      };
      // A lane starts a lap only when the others have ended theirs, and one that polls gives way.
      if (innermost != nullptr && innermost->header == block &&
          (converging.contains(innermost) || polling.contains(innermost))) {
        add(MarkLap(block), converging.contains(innermost) ? Wait::kConvergence : Wait::kNothing,
            kEndOfLoop);
      }
      for (const Inst* inst : block->insts) {
        if (sites_.contains(inst)) continue;
        if (IsBlockBarrier(inst)) add(inst, Wait::kBarrier, block->index);
        if (IsConvergence(inst)) add(inst, Wait::kConvergence, block->index);
        if (HasMask(inst)) add(inst, Wait::kMask, block->index);
      }
    }
    for (const auto& [path, site] : in_order) {
      site->number = kFirstSite + static_cast<uint32_t>(ordered_.size());
      ordered_.push_back(site);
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
      if (Is(inst, WarpOperation::kNothing)) return nullptr;
      const auto found = sites_.find(inst);
      if (found == sites_.end()) return inst;
      Site& site = found->second;
      Value stand = b.U32(site.number << kSiteShift | static_cast<uint32_t>(site.wait));
      if (site.wait == Wait::kMask) {
        Write(b, kMask, inst->operands[0]);
        Write(b, kValue, inst->operands[1]);
        Value lane = Is(inst, WarpOperation::kBallot)
                         ? b.U32(ir::kWarpLanes)
                         : b.And(inst->operands[2], ir::kWarpLanes - 1);
        stand = b.Or(stand, b.Shl(lane, kWaitBits));
      }
      Write(b, kStand, stand);
      site.before = b.block();
      site.after = function_.NewBlock();
      b.Branch(site.after);
      b.Start(site.after);
      if (inst->op != Op::kWarp) return nullptr;
      return b.Concat(Read(b, kResult), b.Resize(Read(b, kIsStuck, 1), 32));
    });
  }

  /// The blocks that a thread can come to after a site.
  std::set<const Block*> FindLateBlocks() const {
    std::set<const Block*> late;
    std::vector<const Block*> work(ordered_.size());
    std::ranges::transform(ordered_, work.begin(), &Site::after);
    while (!work.empty()) {
      const Block* block = work.back();
      work.pop_back();
      if (late.insert(block).second)
        work.insert(work.end(), block->successors.begin(), block->successors.end());
    }
    return late;
  }

  /// The other blocks run before the first round, so that what they compute needs no phi in it.
  void BuildRounds() {
    const std::set<const Block*> late = FindLateBlocks();
    const std::vector<Block*> code = std::exchange(function_.blocks, {});
    Block* before_rounds = function_.NewBlock();
    Block* round = function_.NewBlock();
    Block* meeting_place = function_.NewBlock();

    b_.Start(function_.NewBlock());
    WarpMeeting meeting(b_, needs_);
    b_.Branch(code.front());
    for (Block* block : code) function_.AppendBlock(block);

    const auto go_to_meeting = [&](const Block* from) {
      if (late.contains(from)) return b_.Branch(meeting_place);
      Write(b_, kTarget, b_.U32(kHasArrived));
      b_.Branch(before_rounds);
    };
    for (Block* block : code) {
      if (!block->successors.empty()) continue;
      Reopen(block);
      Write(b_, kStand, b_.U32(static_cast<uint32_t>(Wait::kForever)));
      Write(b_, kValue, b_.U32(0));
      go_to_meeting(block);
    }
    std::vector<std::pair<uint64_t, Block*>> targets;
    for (const Site* site : ordered_) {
      Reopen(site->before);
      go_to_meeting(site->before);
      site->after->predecessors.clear();
      targets.emplace_back(site->number, site->after);
      detours_.ways[site->after] = {site->before, round};
    }
    for (Block* block : code) {
      if (!late.contains(block)) continue;
      Block* detour = DivertEarlyEdges(block, late);
      if (detour == nullptr) continue;
      detours_.ways[block] = {detour, round};
      b_.Start(detour);
      Write(b_, kTarget, b_.U32(targets.emplace_back(kFirstSite + targets.size(), block).first));
      b_.Branch(before_rounds);
    }

    b_.Start(before_rounds);
    b_.Branch(round);
    b_.Start(round);
    b_.Switch(Read(b_, kTarget), meeting_place, targets);
    b_.Start(meeting_place);
    Block* end = function_.NewBlock();
    b_.CondBranch(Meet(meeting), end, round);
    b_.Start(end);
    b_.Return();
  }

  /// Leads the edges into `block` that are not from `late` to a new block, if there are any.
  Block* DivertEarlyEdges(Block* block, const std::set<const Block*>& late) {
    const auto is_early = [&](const Block* other) { return !late.contains(other); };
    if (std::ranges::none_of(block->predecessors, is_early)) return nullptr;
    Block* detour = function_.NewBlock();
    for (Block* predecessor : block->predecessors) {
      if (!is_early(predecessor)) continue;
      std::ranges::replace(predecessor->successors, block, detour);
      detour->predecessors.push_back(predecessor);
    }
    std::erase_if(block->predecessors, is_early);
    return detour;
  }

  /// Returns whether the kernel is over.
  Value Meet(WarpMeeting& meeting) {
    Value stand = Read(b_, kStand);
    Value site = b_.LShr(stand, kSiteShift);
    const WarpMeeting::Verdict verdict =
        meeting.Meet({.has_moved = b_.Ne(Read(b_, kTarget), uint32_t{kStays}),
                      .wait = b_.And(stand, ir::Mask(kWaitBits)),
                      .site = site,
                      .mask = needs_.partial_masks ? Read(b_, kMask) : b_.U32(kWholeWarp),
                      .value = Read(b_, kValue),
                      .lane = b_.And(b_.LShr(stand, kWaitBits), ir::Mask(kLaneBits)),
                      .round = Read(b_, kRound)});
    Write(b_, kTarget, b_.Select(verdict.may_move, site, b_.U32(kStays)));
    Write(b_, kResult, verdict.result);
    Write(b_, kIsStuck, verdict.is_stuck);
    Write(b_, kRound, b_.Add(Read(b_, kRound), 1));
    return verdict.is_over;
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
  WarpMeeting::Needs needs_;
  ir::Detours detours_;
};

}  // namespace

void ScheduleWarps(ir::Function& function) {
  if (function.Contains(Op::kWarp)) Scheduler(function).Run();
}

}  // namespace clprintf2vk

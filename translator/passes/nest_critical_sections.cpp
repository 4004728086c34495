#include "translator/passes/nest_critical_sections.h"

#include <algorithm>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "translator/ir/builder.h"
#include "translator/ir/cfg.h"
#include "translator/ir/loop_facts.h"
#include "translator/ir/ssa.h"

namespace clprintf2vk {
namespace {

using ir::Block;
using ir::Inst;
using ir::Loop;
using ir::Op;
using ir::Value;

/// Each lock costs a pass over the function, and so does each loop that is searched for a release.
constexpr int kMaxSearches = 64;
/// How deep two addresses, or the operands of one, are followed.
constexpr int kMaxDepth = 6;

bool IsPoll(const Inst* inst) {
  return inst->op == Op::kAtomic || (inst->op == Op::kLoad && inst->is_volatile);
}

bool Writes(const Inst* inst) {
  return inst->op == Op::kStore || (inst->op == Op::kAtomic &&
                                    static_cast<spv::Op>(inst->immediate) != spv::Op::OpAtomicLoad);
}

/// Such an instruction must be reached by its lanes together.
bool NeedsOtherLanes(const Inst* inst) {
  return inst->op == Op::kBarrier || inst->op == Op::kSubgroup || inst->op == Op::kCollective;
}

/// Unoptimized code loads a lock's address anew for each use, so loads count as arithmetic here.
bool IsFormula(Value value) {
  return ir::IsArithmetic(value->op) || (value->op == Op::kLoad && !value->is_volatile);
}

bool LookAlike(Value a, Value b, int depth = kMaxDepth) {
  if (a == b) return true;
  if (depth == 0 || !IsFormula(a) || a->op != b->op || a->immediate != b->immediate) return false;
  return std::ranges::equal(a->operands, b->operands,
                            [&](Value x, Value y) { return LookAlike(x, y, depth - 1); });
}

/// Indices into Function::blocks.
using BlockSet = std::set<uint32_t>;

struct CriticalSection {
  Block* header = nullptr;  ///< Of the spin loop.
  BlockSet blocks;
  ir::Values releases;  ///< At most one in a block.
};

class LockFinder {
 public:
  LockFinder(const ir::Function& function, int& searches_left)
      : function_(function), tree_(function), loops_(function), searches_left_(searches_left) {}

  /// Inner and later loops come first, so that a lock that is taken under another one does too.
  std::optional<CriticalSection> Find() {
    const std::set<const Loop*> polling = ir::LoopsWith(function_, loops_, IsPoll);
    for (size_t i = function_.blocks.size(); i-- > 0 && searches_left_ > 0;) {
      const Loop* loop = loops_.LoopOf(function_.blocks[i]);
      if (!polling.contains(loop) || loop->header->index != i) continue;
      const BlockSet body = BlocksBefore(LatchesOf(loop), loop->header);
      Value lock = LockOf(loop, body);
      if (lock == nullptr) continue;
      --searches_left_;
      if (std::optional<CriticalSection> section = SectionAfter(loop, body, lock)) return section;
    }
    return std::nullopt;
  }

 private:
  std::vector<Block*> LatchesOf(const Loop* loop) const {
    std::vector<Block*> latches;
    for (Block* from : loop->header->predecessors) {
      if (loops_.Contains(loop, from)) latches.push_back(from);
    }
    return latches;
  }

  /// The blocks on the ways from `first` to `ends`, all of which it dominates.
  static BlockSet BlocksBefore(std::vector<Block*> ends, const Block* first) {
    BlockSet found{first->index};
    while (!ends.empty()) {
      const Block* block = ends.back();
      ends.pop_back();
      if (found.insert(block->index).second)
        ends.insert(ends.end(), block->predecessors.begin(), block->predecessors.end());
    }
    return found;
  }

  bool IsInside(const Loop* loop, Value value) const {
    return !ir::IsLeaf(value->op) && loops_.Contains(loop, value->block);
  }

  bool IsSteady(const Loop* loop, Value value, int depth = kMaxDepth) const {
    if (!IsInside(loop, value)) return true;
    return depth > 0 && IsFormula(value) &&
           std::ranges::all_of(value->operands,
                               [&](Value operand) { return IsSteady(loop, operand, depth - 1); });
  }

  /// The polls that the loop's branches depend on.
  ir::Values DecidingPolls(const Loop* loop, const BlockSet& body) const {
    ir::Values work;
    for (const uint32_t index : body) work.push_back(function_.blocks[index]->terminator());
    ir::Values polls;
    for (std::set<Value> seen; !work.empty();) {
      Value value = work.back();
      work.pop_back();
      if (!IsInside(loop, value) || !seen.insert(value).second) continue;
      if (IsPoll(value)) {
        polls.push_back(value);
      } else {
        work.insert(work.end(), value->operands.begin(), value->operands.end());
      }
    }
    return polls;
  }

  /// The address that the loop waits on, or null. A loop that waits makes the same attempt each
  /// time, unlike one that retries an update, and has no other write to that address.
  Value LockOf(const Loop* loop, const BlockSet& body) const {
    const ir::Values polls = DecidingPolls(loop, body);
    const auto is_steady = [&](Value poll) {
      return std::ranges::all_of(poll->operands, [&](Value part) { return IsSteady(loop, part); });
    };
    if (polls.empty() || !std::ranges::all_of(polls, is_steady)) return nullptr;
    Value lock = polls[0]->operands[0];
    for (const uint32_t index : body) {
      for (Value inst : function_.blocks[index]->insts) {
        if (Releases(inst, lock) && std::ranges::count(polls, inst) == 0) return nullptr;
      }
    }
    return lock;
  }

  static bool Releases(const Inst* inst, Value lock) {
    return Writes(inst) && LookAlike(inst->operands[0], lock);
  }

  std::optional<CriticalSection> SectionAfter(const Loop* loop, const BlockSet& body,
                                              Value lock) const {
    CriticalSection section{loop->header};
    std::vector<Block*> ends;
    std::vector<uint32_t> work(body.begin(), body.end());
    for (BlockSet seen = body; !work.empty();) {
      const Block* from = function_.blocks[work.back()];
      work.pop_back();
      for (Block* to : from->successors) {
        if (!tree_.Dominates(loop->header, to) || !seen.insert(to->index).second) continue;
        const auto release =
            std::ranges::find_if(to->insts, [&](Value inst) { return Releases(inst, lock); });
        if (release == to->insts.end()) {
          work.push_back(to->index);
        } else {
          section.releases.push_back(*release);
          ends.push_back(to);
        }
      }
    }
    if (ends.empty()) return std::nullopt;
    section.blocks = BlocksBefore(std::move(ends), loop->header);
    section.blocks.insert(body.begin(), body.end());
    if (!MayRunApart(section)) return std::nullopt;
    return section;
  }

  bool MayRunApart(const CriticalSection& section) const {
    const auto is_inside = [&](const Block* block) {
      return section.blocks.contains(block->index);
    };
    const std::set<Value> releases(section.releases.begin(), section.releases.end());
    for (const uint32_t index : section.blocks) {
      const Block* block = function_.blocks[index];
      for (Value inst : block->insts) {
        if (NeedsOtherLanes(inst)) return false;
        if (!releases.contains(inst)) continue;
        // What follows a release is cut off, so it must not lead back into the section.
        if (std::ranges::any_of(block->successors, is_inside)) return false;
        break;
      }
    }
    return true;
  }

  const ir::Function& function_;
  ir::DominatorTree tree_;
  ir::LoopForest loops_;
  int& searches_left_;
};

/// Moves what follows `inst` to a block of its own. The function must have no phis.
void SplitAfter(ir::Builder& b, Inst* inst) {
  Block* block = inst->block;
  Block* rest = b.function().NewBlock();
  b.Start(rest);
  const auto cut = std::ranges::find(block->insts, inst) + 1;
  for (auto moved = cut; moved != block->insts.end(); ++moved) b.Append(*moved);
  block->insts.erase(cut, block->insts.end());
  rest->successors.swap(block->successors);
  rest->cases.swap(block->cases);
  for (Block* to : rest->successors) std::ranges::replace(to->predecessors, block, rest);
  b.set_block(block);
  b.Branch(rest);
}

/// Sends the loop's retries and the section's ends through one new latch, where all lanes meet.
void Nest(ir::Function& function, const CriticalSection& section) {
  const uint32_t slot = ir::DemotePhis(function);
  ir::Builder b(function);
  for (Inst* release : section.releases) SplitAfter(b, release);
  Block* latch = function.NewBlock();
  std::vector<std::pair<uint64_t, Block*>> cases;
  for (const uint32_t index : section.blocks) {
    Block* from = function.blocks[index];
    for (Block*& to : from->successors) {
      if (to != section.header && section.blocks.contains(to->index)) continue;
      Block* setter = function.NewBlock();
      b.Start(setter);
      b.WriteSlot(slot, b.U32(cases.size()));
      b.Branch(latch);
      setter->predecessors.push_back(from);
      std::erase(to->predecessors, from);
      cases.emplace_back(cases.size(), std::exchange(to, setter));
    }
  }
  b.Start(latch);
  b.Switch(b.ReadSlot(slot, 32), section.header, cases);
  ir::SortBlocks(function);
  ir::DemoteStrandedValues(function, slot + 1);
  ir::BuildSsa(function);
}

}  // namespace

void NestCriticalSections(ir::Function& function) {
  if (!function.Contains(Op::kAtomic)) return;
  for (int searches_left = kMaxSearches; searches_left > 0;) {
    const std::optional<CriticalSection> section = LockFinder(function, searches_left).Find();
    if (!section) return;
    Nest(function, *section);
  }
}

}  // namespace clprintf2vk

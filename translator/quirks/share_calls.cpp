#include "translator/quirks/share_calls.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <set>
#include <tuple>
#include <utility>
#include <vector>

#include "translator/ir/builder.h"
#include "translator/ir/cfg.h"
#include "translator/ir/fold.h"
#include "translator/ir/loop_facts.h"
#include "translator/ir/reuse_slots.h"
#include "translator/ir/share_slots.h"
#include "translator/ir/ssa.h"
#include "translator/quirks/overlay_variables.h"
#include "translator/quirks/promote_arrays.h"

namespace clprintf2vk {
namespace {

using ir::Block;
using ir::Inst;
using ir::Op;
using ir::Value;
using ir::Values;

/// Each iteration of one loop then pays for the code of the others, which must be small beside it.
constexpr uint64_t kSmallestBodyAcrossLoops = 1500;
/// Every lap passes the test of every call, so run time grows with the square of this.
constexpr size_t kMostCallsPerBody = 32;

bool IsPrivateVariable(Value value) {
  return value->op == Op::kAddress && value->variable->space == ir::Space::kPrivate;
}

/// For each argument of a call, the first that is the same place in a private variable.
using Aliases = std::vector<size_t>;

Aliases AliasesOf(const Inst* call) {
  Aliases aliases;
  std::map<std::pair<Value, uint64_t>, size_t> firsts;
  for (size_t k = 0; k < call->operands.size(); ++k) {
    const auto place = BaseAndOffset(call->operands[k]);
    aliases.push_back(IsPrivateVariable(place.first) ? firsts.try_emplace(place, k).first->second
                                                     : k);
  }
  return aliases;
}

/// Calls of one function that will share its body.
struct Group {
  Values calls;
  Aliases aliases;  ///< Those of every call. Arguments that are the same share one copy.
  /// For each parameter, the variable that its arguments are copied to and from, or null.
  std::vector<ir::Variable*> copies;
  Block* body = nullptr;
  /// One slot for each argument, then one for each result, then one for the call's number.
  uint32_t first_slot = 0;
  std::vector<std::pair<uint64_t, Block*>> returns;

  ir::Function& callee() const { return *calls[0]->callee; }
  uint32_t ResultSlot(size_t k) const { return first_slot + callee().parameters.size() + k; }
  uint32_t NumberSlot() const { return ResultSlot(callee().result_bits.size()); }
  bool IsSameInAll(size_t k) const {
    return std::ranges::all_of(calls, [&](const Inst* call) {
      const auto pointer = BaseAndOffset(call->operands[k]);
      return ir::IsLeaf(pointer.first->op) && pointer == BaseAndOffset(calls[0]->operands[k]);
    });
  }
};

class CallMerger {
 public:
  CallMerger(CallFacts& facts, ir::Function& kernel) : facts_(facts), kernel_(kernel), b_(kernel) {}

  bool Run(uint32_t height, bool atomics_may_wait) {
    FindGroups(height, atomics_may_wait);
    if (groups_.empty()) return false;
    OverlayVariables(kernel_, facts_.FindFootprints(kernel_));
    variables_ = facts_.FindFootprints(kernel_);
    for (Group& group : groups_) LeaveOutUncopied(group);
    std::erase_if(groups_, [&](const Group& group) { return !Pays(group); });
    if (groups_.empty()) return false;
    uint32_t next_slot = DemotePhisToSharedSlots(kernel_);
    detours_.first_slot = next_slot;
    for (Group& group : groups_) {
      group.first_slot = next_slot;
      next_slot = group.NumberSlot() + 1;
      for (size_t k = 0; k < group.callee().parameters.size(); ++k)
        group.copies.push_back(group.aliases[k] == k ? VariableForCopies(group, k)
                                                     : group.copies[group.aliases[k]]);
      for (const Inst* call : group.calls) group_of_[call] = &group;
      group.body = kernel_.NewBlock();
    }
    detours_.end_slot = next_slot;
    for (Block* block : std::vector(kernel_.blocks)) CutAtCalls(block);
    for (const Group& group : groups_) EmitBody(group);
    ir::ResolveOperands(kernel_);
    ir::SortBlocks(kernel_);
    HoistFixedOffsets();
    ir::DemoteStrandedValues(kernel_, next_slot);
    ir::ReuseSlots(kernel_, detours_);
    ir::BuildSsa(kernel_);
    return true;
  }

 private:
  /// A group lies in one loop and in one stretch without synchronization. Blocks are in topological
  /// order, so any path between two of its calls stays in that stretch. A very large callee's group
  /// may also span loops that do not synchronize, which then become one. Such a loop lies wholly in
  /// the stretch of its header.
  void FindGroups(uint32_t height, bool atomics_may_wait) {
    const ir::LoopForest loops(kernel_);
    const auto ends_stretch = [&](const Inst* inst) {
      return inst->op == Op::kAtomic ? atomics_may_wait : Synchronizes(inst);
    };
    const std::set<const ir::Loop*> synchronizing = ir::LoopsWith(kernel_, loops, ends_stretch);
    std::map<const ir::Loop*, uint32_t> stretch_of_header;
    using Place = std::tuple<const ir::Function*, const ir::Loop*, uint32_t>;
    std::map<std::pair<Place, Aliases>, size_t> open;
    uint32_t stretch = 0;
    const auto place_of = [&](const ir::Function* callee, const ir::Loop* loop) {
      const bool spans_loops = facts_.CalleeSize(*callee) >= kSmallestBodyAcrossLoops;
      uint32_t own = stretch;
      for (; spans_loops && loop != nullptr && !synchronizing.contains(loop); loop = loop->parent)
        own = stretch_of_header.at(loop);
      return std::tuple(callee, loop, own);
    };
    // A shared body keeps the accesses that a call's constants would rule out, and each access says
    // which texels its image takes.
    const bool mixes_texels = facts_.MixesTexels(kernel_);
    for (const Block* block : kernel_.blocks) {
      const ir::Loop* loop = loops.LoopOf(block);
      if (loop != nullptr && loop->header == block) {
        if (synchronizing.contains(loop)) ++stretch;
        stretch_of_header[loop] = stretch;
      }
      for (Inst* inst : block->insts) {
        if (ends_stretch(inst)) ++stretch;
        if (inst->op != Op::kCall || !facts_.MayShare(*inst->callee) ||
            facts_.CalleeHeight(*inst->callee) != height ||
            (mixes_texels && facts_.AccessesImages(*inst->callee)))
          continue;
        const Aliases aliases = AliasesOf(inst);
        const auto [entry, is_new] =
            open.try_emplace({place_of(inst->callee, loop), aliases}, groups_.size());
        if (is_new) groups_.push_back({.aliases = aliases});
        Values& calls = groups_[entry->second].calls;
        calls.push_back(inst);
        if (calls.size() == kMostCallsPerBody) open.erase(entry);
      }
    }
  }

  bool Pays(const Group& group) {
    if (group.calls.empty()) return false;
    if (facts_.PrefersCopies(group.callee()) && SeesOnlyVariables(group.calls[0])) return true;
    return (group.calls.size() - 1) * facts_.CalleeSize(group.callee()) >= kLeastSaving;
  }

  /// A variable that cannot be copied, as when it is both input and output, makes the body index
  /// memory at each access. The calls that pass one are left to be inlined, if that is less code.
  void LeaveOutUncopied(Group& group) {
    const auto is_uncopied = [&](const Inst* call) {
      for (size_t k = 0; k < call->operands.size(); ++k) {
        const Footprint footprint = FootprintOf(group, k);
        if (IsPrivateVariable(BaseAndOffset(call->operands[k]).first) && footprint.is_known &&
            !footprint.is_empty() && !group.IsSameInAll(k) && !MayCopy(group, call, k))
          return true;
      }
      return false;
    };
    Values rest;
    std::ranges::remove_copy_if(group.calls, std::back_inserter(rest), is_uncopied);
    if ((group.calls.size() - rest.size()) * facts_.CalleeSize(group.callee()) <
        kIndexedAccessCost * facts_.FixedAccesses(group.callee()))
      group.calls = std::move(rest);
  }

  /// Whether it is known which variables a call reaches, wherever else their addresses have gone.
  bool SeesOnlyVariables(const Inst* call) {
    if (!facts_.IsConfined(*call->callee)) return false;
    for (size_t k = 0; k < call->operands.size(); ++k) {
      if (facts_.MayReachPrivate(*call->callee, k) &&
          ir::RootOf(call->operands[k])->op != Op::kAddress)
        return false;
    }
    return true;
  }

  /// What the callee reaches through argument `k` and those that are the same.
  Footprint FootprintOf(const Group& group, size_t k) {
    Footprint footprint;
    for (size_t j = 0; j < group.aliases.size(); ++j) {
      if (group.aliases[j] == group.aliases[k])
        footprint.Add(facts_.FootprintOf(group.callee(), j), 0);
    }
    return footprint;
  }

  /// Whether those arguments are the callee's only way to some bytes of a private variable.
  bool MayCopy(const Group& group, const Inst* call, size_t k) {
    const auto [base, offset] = BaseAndOffset(call->operands[k]);
    const Footprint own = FootprintOf(group, k);
    if (!IsPrivateVariable(base) || base->variable->outlives_call ||
        !(variables_.at(base).is_known || SeesOnlyVariables(call)) || !own.is_known ||
        own.is_empty() || offset + own.end > base->variable->size)
      return false;
    for (size_t j = 0; j < call->operands.size(); ++j) {
      const auto [other_base, other_offset] = BaseAndOffset(call->operands[j]);
      if (group.aliases[j] == group.aliases[k] || ir::RootOf(other_base) != base) continue;
      const Footprint other = facts_.FootprintOf(*call->callee, j);
      if (other_base != base || !other.is_known) return false;
      if (!other.is_empty() && (own.is_written || other.is_written) &&
          offset + own.begin < other_offset + other.end &&
          other_offset + other.begin < offset + own.end)
        return false;
    }
    return true;
  }

  ir::Variable* VariableForCopies(const Group& group, size_t k) {
    if ((group.IsSameInAll(k) && !facts_.PrefersCopies(group.callee())) ||
        !std::ranges::all_of(group.calls,
                             [&](const Inst* call) { return MayCopy(group, call, k); }))
      return nullptr;
    const Footprint footprint = FootprintOf(group, k);
    if (footprint.end > kMostCopiedBytes) return nullptr;
    ir::Variable model;
    model.name = BaseAndOffset(group.calls[0]->operands[k]).first->variable->name;
    model.size = footprint.end;
    model.align = ir::Variable::kPlacedAlign;
    return kernel_.module.NewVariable(model);
  }

  enum class Direction { kIn, kOut };

  void CopyArguments(const Group& group, const Inst* call, Direction direction) {
    for (size_t k = 0; k < group.copies.size(); ++k) {
      if (group.copies[k] == nullptr || group.aliases[k] != k) continue;
      const Footprint footprint = FootprintOf(group, k);
      if (direction == Direction::kOut && !footprint.is_written) continue;
      const auto [base, offset] = BaseAndOffset(call->operands[k]);
      const uint32_t unit = ir::AlignAt(footprint.unit, offset);
      const ir::Access access{ir::Space::kPrivate, unit};
      for (uint64_t at = footprint.begin; at < footprint.end; at += unit) {
        Value from = b_.PtrAdd(base, offset + at);
        Value to = b_.PtrAdd(b_.Address(group.copies[k]), at);
        if (direction == Direction::kOut) std::swap(from, to);
        b_.Store(to, b_.Load(from, 8 * unit, access), access);
      }
    }
  }

  /// Leaves the builder in the block that the body returns to.
  void JumpToBody(Group& group, Inst* call) {
    b_.set_location(call->location);
    for (size_t k = 0; k < call->operands.size(); ++k) {
      if (group.copies[k] == nullptr && !group.IsSameInAll(k))
        b_.WriteSlot(group.first_slot + k, call->operands[k]);
    }
    CopyArguments(group, call, Direction::kIn);
    b_.WriteSlot(group.NumberSlot(), b_.U32(group.returns.size()));
    const Block* from = b_.block();
    b_.Branch(group.body);
    b_.Start(kernel_.NewBlock());
    detours_.ways[b_.block()] = {from, group.body};
    group.returns.emplace_back(group.returns.size(), b_.block());
    CopyArguments(group, call, Direction::kOut);
    if (call->bits != 0) call->replacement = b_.ReadSlot(group.ResultSlot(0), call->bits);
  }

  void CutAtCalls(Block* block) {
    const Block::List<Value> insts = std::exchange(block->insts, {});
    Block::List<Block*> successors = std::exchange(block->successors, {});
    Block::List<Block::Case> cases = std::exchange(block->cases, {});
    b_.set_block(block);
    for (Inst* inst : insts) {
      const auto found = group_of_.find(inst->op == Op::kResult ? inst->operands[0] : inst);
      if (found == group_of_.end()) {
        b_.Append(inst);
      } else if (inst->op == Op::kResult) {
        inst->replacement = b_.ReadSlot(found->second->ResultSlot(inst->immediate), inst->bits);
      } else {
        JumpToBody(*found->second, inst);
      }
    }
    for (Block* to : successors) *std::ranges::find(to->predecessors, block) = b_.block();
    b_.block()->successors = std::move(successors);
    b_.block()->cases = std::move(cases);
  }

  void EmitBody(const Group& group) {
    ir::Function& callee = group.callee();
    b_.Start(group.body);
    b_.set_location(group.calls[0]->location);
    Values arguments;
    for (size_t k = 0; k < callee.parameters.size(); ++k) {
      if (group.copies[k] != nullptr) {
        arguments.push_back(b_.Address(group.copies[k]));
      } else if (group.IsSameInAll(k)) {
        arguments.push_back(group.calls[0]->operands[k]);
      } else {
        arguments.push_back(b_.ReadSlot(group.first_slot + k, callee.parameters[k]->bits));
      }
    }
    Value call = b_.Call(&callee, arguments);
    Values results;
    for (size_t k = 0; k < callee.result_bits.size(); ++k)
      results.push_back(k == 0 ? call : b_.Emit(Op::kResult, callee.result_bits[k], {call}, k));
    for (size_t k = 0; k < results.size(); ++k) b_.WriteSlot(group.ResultSlot(k), results[k]);
    b_.Switch(b_.ReadSlot(group.NumberSlot(), 32), group.returns.back().second, group.returns);
  }

  /// An address that went through a phi would keep its variable in memory.
  void HoistFixedOffsets() {
    Values hoisted;
    for (Block* block : kernel_.blocks) {
      std::erase_if(block->insts, [&](Inst* inst) {
        if (IsFixedOffset(inst)) hoisted.push_back(inst);
        return IsFixedOffset(inst);
      });
    }
    ir::EmitAtEntry(kernel_, [&](ir::Builder& b) {
      for (Inst* inst : hoisted) b.Append(inst);
    });
  }

  CallFacts& facts_;
  ir::Function& kernel_;
  ir::Builder b_;
  std::vector<Group> groups_;
  std::unordered_map<const Inst*, Group*> group_of_;
  Footprints variables_;
  ir::Detours detours_;
};

}  // namespace

bool ShareCalls(ir::Function& kernel, CallFacts& facts, uint32_t height, bool atomics_may_wait) {
  return CallMerger(facts, kernel).Run(height, atomics_may_wait);
}

bool AtomicsMayWait(const ir::Function& kernel) {
  const ir::LoopForest loops(kernel);
  bool may_wait = false;
  kernel.ForEachInst([&](const Inst* inst) {
    if (inst->op != Op::kAtomic) return;
    const auto op = static_cast<spv::Op>(inst->immediate);
    may_wait |= loops.LoopOf(inst->block) != nullptr || inst->is_volatile ||
                op == spv::Op::OpAtomicCompareExchange || op == spv::Op::OpAtomicExchange;
  });
  return may_wait;
}

}  // namespace clprintf2vk

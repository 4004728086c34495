#include "translator/checks/check_bounds.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "clprintf2vk/pointer.h"
#include "translator/abi/record.h"
#include "translator/ir/cfg.h"
#include "translator/ir/fold.h"
#include "translator/ir/launch.h"
#include "translator/ir/marker.h"
#include "translator/ir/points_to.h"
#include "translator/ir/ssa.h"

namespace clprintf2vk {
namespace {

using ir::Block;
using ir::Builder;
using ir::Inst;
using ir::Op;
using ir::Value;
using ir::Variable;

/// The first bad access: one more than its index, or zero while there is none; and its pointer.
enum Slot : uint32_t { kFaultSlot, kPointerSlot };

constexpr uint64_t kTableEntryBytes = 16;
/// A pointer that may reach more variables looks its own up, and is not compared with each.
constexpr size_t kMaxComparedVariables = 32;
constexpr ir::Access kBoundsAccess{ir::Space::kPrivate, 8};

Value IsStopped(Builder& b) { return b.Ne(b.ReadSlot(kFaultSlot, 32), 0); }

Value Fits(Builder& b, Value offset, uint64_t access_size, Value object_size) {
  return b.And(b.ULe(b.U64(access_size), object_size),
               b.ULe(offset, b.Sub(object_size, access_size)));
}

/// A loop with a barrier must keep the group together, so it runs on.
void LeaveLoopsWhenStopped(ir::Function& function) {
  const ir::LoopForest loops(function);
  std::set<const ir::Loop*> with_barrier;
  function.ForEachInst([&](const Inst* inst) {
    if (inst->op != Op::kBarrier) return;
    for (const ir::Loop* loop = loops.LoopOf(inst->block); loop != nullptr; loop = loop->parent) {
      with_barrier.insert(loop);
    }
  });
  Builder b(function);
  for (Block* block : function.blocks) {
    const ir::Loop* loop = loops.LoopOf(block);
    if (loop == nullptr || with_barrier.contains(loop) ||
        block->terminator()->op != Op::kCondBranch)
      continue;
    const bool stays_if_true = loops.Contains(loop, block->successors[0]);
    if (stays_if_true && loops.Contains(loop, block->successors[1])) continue;
    Value& condition = block->terminator()->operands[0];
    b.EmitAtEnd(block, [&] {
      condition =
          stays_if_true ? b.And(condition, b.Not(IsStopped(b))) : b.Or(condition, IsStopped(b));
    });
  }
}

class Checker {
 public:
  Checker(ir::Function& function, Kernel& kernel) : function_(function), kernel_(kernel) {}

  void Run() {
    const ir::PointsTo points_to(function_);
    std::vector<ir::PointsTo::Targets> targets(function_.inst_count());
    function_.ForEachInst([&](const Inst* inst) {
      if (ir::IsAccess(inst->op)) targets[inst->id] = points_to.Of(inst->operands[0], inst->space);
    });
    for (Value address : function_.UsedLeaves(Op::kAddress)) {
      Variable* variable = address->variable;
      if (variable->space == ir::Space::kGlobal) continue;
      variables_.push_back(variable);
      kernel_.checked_variables.push_back({variable->name, variable->size, variable->parameter});
    }
    ir::Rewrite(function_, [&](Builder& b, Inst* inst) {
      if (inst->op == Op::kMarker) return Guarded(b, inst, b.Not(IsStopped(b)));
      // The argument block is no object of the kernel's, and only our own code reads it.
      const bool is_checked = ir::IsAccess(inst->op) && !inst->is_invariant;
      return is_checked ? Check(b, inst, points_to, targets[inst->id]) : inst;
    });
    if (bounds_ != nullptr) ir::EmitAtEntry(function_, [&](Builder& b) { FillBounds(b); });
    LeaveLoopsWhenStopped(function_);
    ReportAtExits();
    ir::BuildSsa(function_);
  }

 private:
  /// A copy of `inst` that runs only if `condition` holds, and is zero otherwise.
  static Value Guarded(Builder& b, const Inst* inst, Value condition) {
    const bool has_value = inst->bits != 0;
    const auto run = [&] {
      Value result = b.Emit(*inst, inst->operands);
      return has_value ? result : nullptr;
    };
    return b.IfElse(condition, run, [&] { return has_value ? b.Const(inst->bits, 0) : nullptr; });
  }

  Value SizeOf(Builder& b, const Variable* variable) {
    Value size = b.U64(variable->size);
    for (const Variable::DynamicSize& part : variable->dynamic_sizes) {
      size = b.Add(size, b.Mul(b.Resize(function_.Leaf(Op::kSpecConstant, 32, part.spec_id), 64),
                               part.scale));
    }
    return size;
  }

  /// Whether a global access is good. Points it at the real address if it is.
  static Value CheckGlobal(Builder& b, Inst* access) {
    Value pointer = access->operands[0];
    Value table = ir::ReadLaunchField(b, LaunchField::Kind::kObjectTable);
    // Going by the root keeps the lookup out of loops, and knows the object of a far stray.
    Value object = b.LShr(ir::RootOf(pointer), kObjectShift);
    object = b.Select(b.ULt(object, b.LoadInvariant(table, 64)), object, b.U64(0));
    Value entry = b.PtrAdd(table, b.Mul(object, kTableEntryBytes));
    Value start = b.Or(b.Shl(object, kObjectShift), kOffsetBias);
    Value to_real = b.Select(b.Eq(object, 0), b.U64(0), b.Sub(b.LoadInvariant(entry, 64), start));
    access->operands[0] = b.PtrAdd(pointer, to_real);
    return Fits(b, b.Sub(pointer, start), access->access_bits / 8,
                b.LoadInvariant(b.PtrAdd(entry, 8), 64));
  }

  Value FitsOneOf(Builder& b, std::span<Variable* const> variables, Value pointer, uint32_t size) {
    const auto fits = [&](Variable* variable) {
      return Fits(b, b.Sub(pointer, b.Address(variable)), size, SizeOf(b, variable));
    };
    const Inst* root = ir::RootOf(pointer);
    if (root->op == Op::kAddress) {
      return root->variable->space == variables[0]->space ? fits(root->variable) : b.Bool(false);
    }
    if (variables.size() > kMaxComparedVariables) {
      Value entry = BoundsOf(b, pointer);
      Value start = b.Load(entry, 64, kBoundsAccess);
      return Fits(b, b.Sub(pointer, start), size, b.Load(b.PtrAdd(entry, 8), 64, kBoundsAccess));
    }
    Value fits_any = b.Bool(false);
    for (Variable* variable : variables) fits_any = b.Or(fits_any, fits(variable));
    return fits_any;
  }

  /// The entry, in a private table of addresses and sizes, of the variable that a pointer names.
  /// PlaceMemory numbers the variables from 1, and the table is one of them.
  Value BoundsOf(Builder& b, Value pointer) {
    const uint64_t count = variables_.size() + 1;
    if (bounds_ == nullptr) {
      bounds_ =
          b.module().NewVariable({.name = "bounds", .size = count * kTableEntryBytes, .align = 8});
    }
    Value index = b.Sub(b.LShr(b.Shl(pointer, 2), kObjectShift + 2), 1);
    return b.PtrAdd(b.Address(bounds_),
                    b.Mul(b.Min(false, index, b.U64(count - 1)), kTableEntryBytes));
  }

  void FillBounds(Builder& b) {
    const auto fill = [&](Variable* variable, Value size) {
      Value entry = BoundsOf(b, b.Address(variable));
      b.Store(entry, b.Address(variable), kBoundsAccess);
      b.Store(b.PtrAdd(entry, 8), size, kBoundsAccess);
    };
    fill(bounds_, b.U64(0));
    for (Variable* variable : variables_) fill(variable, SizeOf(b, variable));
  }

  Value Check(Builder& b, Inst* access, const ir::PointsTo& points_to,
              const ir::PointsTo::Targets& targets) {
    Value pointer = access->operands[0];
    const uint32_t size = access->access_bits / 8;
    Value is_good = targets.global ? CheckGlobal(b, access) : b.Bool(false);
    for (const auto& group : {targets.local, targets.own}) {
      if (group) is_good = b.Or(is_good, FitsOneOf(b, points_to.Members(*group), pointer, size));
    }
    const bool writes = access->operands.size() > 1;
    Value was_stopped = IsStopped(b);
    if (!is_good->is(1)) {
      Value is_first = b.Not(b.Or(is_good, was_stopped));
      Value fault = b.U32(Number(writes, size, access->location) + 1);
      b.WriteSlot(kFaultSlot, b.Select(is_first, fault, b.ReadSlot(kFaultSlot, 32)));
      b.WriteSlot(kPointerSlot, b.Select(is_first, pointer, b.ReadSlot(kPointerSlot, 64)));
    }
    return Guarded(b, access, writes ? b.And(is_good, b.Not(was_stopped)) : is_good);
  }

  uint32_t Number(bool writes, uint32_t size, uint32_t location) {
    std::vector<CheckedAccess>& accesses = kernel_.checked_accesses;
    const auto [entry, is_new] = numbers_.try_emplace({writes, size, location}, accesses.size());
    if (is_new) accesses.push_back({writes, size, function_.module.locations[location]});
    return entry->second;
  }

  /// PlaceMemory numbers and offsets variables in its own way, so the report renames the pointer.
  Value ForTheHost(Builder& b, Value pointer) const {
    Value renamed = pointer;
    for (size_t i = 0; i < variables_.size(); ++i) {
      Value offset = b.Sub(pointer, b.Address(variables_[i]));
      const uint64_t tag = variables_[i]->space == ir::Space::kLocal ? kLocalTag : kPrivateTag;
      renamed = b.Select(b.ULt(b.Add(offset, kOffsetBias), 2 * kOffsetBias),
                         b.Add(offset, ObjectPointer(tag, i + 1)), renamed);
    }
    return renamed;
  }

  void ReportAtExits() {
    if (kernel_.checked_accesses.empty()) return;
    Builder b(function_);
    Block* report = function_.NewBlock();
    for (Block* block : function_.blocks) {
      if (!block->successors.empty()) continue;
      block->insts.pop_back();
      b.set_block(block);
      b.Branch(report);
    }
    b.Start(report);
    b.If(IsStopped(b), [&] {
      Value pointer = ForTheHost(b, b.ReadSlot(kPointerSlot, 64));
      const Value fixed[kFaultWords] = {b.Sub(b.ReadSlot(kFaultSlot, 32), 1),
                                        b.Extract(pointer, 0, 32), b.Extract(pointer, 32, 32)};
      ir::EmitRecordMarker(b, kFaultSite, b.U32(0), fixed);
    });
    b.Return();
    ir::SortBlocks(function_);
  }

  ir::Function& function_;
  Kernel& kernel_;
  std::vector<Variable*> variables_;
  Variable* bounds_ = nullptr;
  std::map<std::tuple<bool, uint32_t, uint32_t>, uint32_t> numbers_;
};

}  // namespace

void CheckBounds(ir::Function& function, Kernel& kernel) { Checker(function, kernel).Run(); }

}  // namespace clprintf2vk

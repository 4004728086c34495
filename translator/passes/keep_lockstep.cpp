#include "translator/passes/keep_lockstep.h"

#include <algorithm>
#include <vector>

#include "translator/ir/builder.h"
#include "translator/ir/cfg.h"
#include "translator/ir/points_to.h"
#include "translator/ir/warp.h"

namespace clprintf2vk {
namespace {

using ir::Block;
using ir::Inst;
using ir::Op;
using ir::Value;

void EmitUnasked(ir::Builder& b, ir::WarpOperation operation) {
  // The source does not ask for it, so it hides no race from the checks.
  Inst model{.op = Op::kWarp, .bits = 64, .immediate = static_cast<uint64_t>(operation)};
  model.is_unchecked = true;
  b.Emit(model, {b.U32(0), b.U32(0), b.U32(0)});
}

void ConvergeAtVolatileAccesses(ir::Function& function) {
  const ir::PointsTo points_to(function);
  const Inst* last = nullptr;
  ir::Rewrite(function, [&](ir::Builder& b, Inst* inst) {
    if (!inst->is_volatile || (inst->op != Op::kLoad && inst->op != Op::kStore)) return inst;
    const ir::PointsTo::Targets targets = points_to.Of(inst->operands[0], inst->space);
    if (!targets.local && !targets.global) return inst;
    const bool is_another_load = last != nullptr && last->block == inst->block &&
                                 last->op == Op::kLoad && inst->op == Op::kLoad;
    if (!is_another_load) EmitUnasked(b, ir::WarpOperation::kConverge);
    last = inst;
    return inst;
  });
}

/// Marks all that `next` leads to from `work`.
template <typename Node, typename Next, typename Index>
std::vector<bool> Reach(std::vector<Node> work, size_t count, Next next, Index index) {
  std::vector<bool> is_reached(count);
  while (!work.empty()) {
    const Node node = work.back();
    work.pop_back();
    if (is_reached[index(node)]) continue;
    is_reached[index(node)] = true;
    for (const Node other : next(node)) work.push_back(other);
  }
  return is_reached;
}

/// The instructions, by id, whose values may differ between the threads of a block.
std::vector<bool> FindVarying(const ir::Function& function) {
  std::vector<ir::Values> users(function.inst_count());
  ir::Values sources;
  for (Value leaf : function.UsedLeaves(Op::kDeviceBuiltin)) {
    if (static_cast<spv::BuiltIn>(leaf->immediate & ir::Mask(32)) != spv::BuiltIn::WorkgroupId)
      sources.push_back(leaf);
  }
  function.ForEachInst([&](Inst* inst) {
    for (Value operand : inst->operands) users[operand->id].push_back(inst);
    if (inst->op == Op::kAtomic) sources.push_back(inst);
  });
  const ir::DominatorTree tree(function);
  for (const Block* block : function.blocks) {
    // A phi also varies with the branch that chose among its operands.
    for (Inst* phi : block->phis()) users[tree.parent(block)->terminator()->id].push_back(phi);
  }
  return Reach(
      std::move(sources), users.size(),
      [&](Value value) -> const ir::Values& { return users[value->id]; },
      [](Value value) { return value->id; });
}

/// Whether a branch may send some threads on to a barrier, and others out of the kernel.
bool MayLeaveOthersWaiting(const ir::Function& function) {
  std::vector<Block*> with_barriers;
  function.ForEachInst([&](const Inst* inst) {
    if (inst->op == Op::kBarrier) with_barriers.push_back(inst->block);
  });
  if (with_barriers.empty()) return false;
  const std::vector<bool> leads_to_barrier = Reach(
      std::move(with_barriers), function.blocks.size(),
      [](const Block* block) -> const auto& { return block->predecessors; },
      [](const Block* block) { return block->index; });
  const std::vector<bool> is_varying = FindVarying(function);
  const auto waits = [&](const Block* block) -> bool { return leads_to_barrier[block->index]; };
  // A thread that fails an assertion is sent back to the others.
  const auto leaves = [&](const Block* block) {
    return !waits(block) && block->terminator()->op != Op::kUnreachable;
  };
  return std::ranges::any_of(function.blocks, [&](const Block* block) {
    return is_varying[block->terminator()->id] && std::ranges::any_of(block->successors, waits) &&
           std::ranges::any_of(block->successors, leaves);
  });
}

}  // namespace

void KeepLockstep(ir::Function& function) {
  if (!function.module.is_cuda) return;
  ConvergeAtVolatileAccesses(function);
  if (!function.Contains(Op::kWarp) && MayLeaveOthersWaiting(function))
    ir::EmitAtEntry(function, [](ir::Builder& b) { EmitUnasked(b, ir::WarpOperation::kNothing); });
}

}  // namespace clprintf2vk

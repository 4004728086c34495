#include "translator/passes/keep_lockstep.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <set>
#include <span>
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

constexpr auto kBlockScope = static_cast<uint32_t>(spv::Scope::Workgroup);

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

/// For each block that leads to a return, the first other one on all of its ways there, or null.
/// Blocks that only lead to a failed assertion do not count: their threads rejoin the others.
std::map<const Block*, const Block*> FindRejoinings(const ir::Function& function) {
  // The graph with its edges turned round, which starts at the kernel's end.
  std::vector<Block> mirror(function.blocks.size() + 1);
  for (const Block* block : function.blocks) {
    for (const Block* next : block->successors)
      mirror[next->index].successors.push_back(&mirror[block->index]);
    if (block->successors.empty() && block->terminator()->op != Op::kUnreachable)
      mirror.back().successors.push_back(&mirror[block->index]);
  }
  const auto place = [&](const Block* image) -> size_t { return image - mirror.data(); };
  const auto original = [&](const Block* image) -> const Block* {
    return image == &mirror.back() ? nullptr : function.blocks[place(image)];
  };
  const std::vector<Block*> order = ir::ReversePostorder(
      &mirror.back(), mirror.size(), [](Block* image) -> const auto& { return image->successors; },
      place);
  for (uint32_t index = 0; index < order.size(); ++index) {
    order[index]->index = index;
    for (Block* next : order[index]->successors) next->predecessors.push_back(order[index]);
  }
  const ir::DominatorTree tree(order);
  std::map<const Block*, const Block*> rejoinings;
  for (const Block* image : std::span(order).subspan(1))
    rejoinings.emplace(original(image), original(tree.parent(image)));
  return rejoinings;
}

/// The blocks that threads can come to after they part at `branch`, and before they rejoin.
std::set<const Block*> BlocksApart(const Block* branch,
                                   const std::map<const Block*, const Block*>& rejoinings) {
  std::set<const Block*> apart;
  for (std::vector work{branch}; !work.empty();) {
    const Block* block = work.back();
    work.pop_back();
    for (const Block* next : block->successors) {
      if (next != rejoinings.at(branch) && rejoinings.contains(next) && apart.insert(next).second)
        work.push_back(next);
    }
  }
  return apart;
}

/// Whether the edges from `sources` give `phi` more than one value.
bool TellsApart(const Inst* phi, const std::set<const Block*>& sources) {
  std::set<Value> values;
  for (size_t i = 0; i < phi->operands.size(); ++i) {
    if (sources.contains(phi->block->predecessors[i])) values.insert(phi->operands[i]);
  }
  return values.size() > 1;
}

/// Whether the threads of a block may take different ways, with a barrier on one of them.
bool MayPartAtBarrier(const ir::Function& function) {
  if (!function.Contains(Op::kBarrier)) return false;
  // The values that may differ between the threads, and whose users are still to be seen.
  ir::Values varying;
  for (Value leaf : function.UsedLeaves(Op::kDeviceBuiltin)) {
    if (static_cast<spv::BuiltIn>(leaf->immediate & ir::Mask(32)) != spv::BuiltIn::WorkgroupId)
      varying.push_back(leaf);
  }
  std::vector<ir::Values> users(function.inst_count());
  std::set<const Block*> with_barriers;
  function.ForEachInst([&](Inst* inst) {
    for (Value operand : inst->operands) users[operand->id].push_back(inst);
    if (inst->op == Op::kAtomic) varying.push_back(inst);
    if (inst->op == Op::kBarrier && inst->operands[0]->is(kBlockScope))
      with_barriers.insert(inst->block);
  });
  const std::map<const Block*, const Block*> rejoinings = FindRejoinings(function);
  for (std::vector<bool> is_seen(users.size()); !varying.empty();) {
    const Value value = varying.back();
    varying.pop_back();
    if (is_seen[value->id]) continue;
    is_seen[value->id] = true;
    varying.insert(varying.end(), users[value->id].begin(), users[value->id].end());
    const Block* branch = value->block;
    if (!rejoinings.contains(branch) || value != branch->terminator()) continue;
    std::set<const Block*> apart = BlocksApart(branch, rejoinings);
    for (const Block* block : apart) {
      if (with_barriers.contains(block)) return true;
      varying.insert(varying.end(), block->phis().begin(), block->phis().end());
    }
    apart.insert(branch);
    if (const Block* rejoining = rejoinings.at(branch)) {
      std::ranges::copy_if(rejoining->phis(), std::back_inserter(varying),
                           [&](const Inst* phi) { return TellsApart(phi, apart); });
    }
  }
  return false;
}

}  // namespace

void KeepLockstep(ir::Function& function) {
  if (!function.module.is_cuda) return;
  ConvergeAtVolatileAccesses(function);
  if (!function.Contains(Op::kWarp) && MayPartAtBarrier(function))
    ir::EmitAtEntry(function, [](ir::Builder& b) { EmitUnasked(b, ir::WarpOperation::kNothing); });
}

}  // namespace clprintf2vk

#include "translator/quirks/keep_endless_loops.h"

#include <algorithm>
#include <vector>

#include "translator/ir/edit_edges.h"
#include "translator/ir/launch.h"
#include "translator/ir/loop_facts.h"
#include "translator/ir/ssa.h"

namespace clprintf2vk {
namespace {

using ir::Block;
using ir::Inst;
using ir::Op;
using ir::Value;

constexpr uint32_t kLapsSlot = 0;

/// A local variable that nothing reads may go, with its stores.
bool IsSeenOutside(const Inst* inst) {
  const bool writes = ir::IsAccess(inst->op) && inst->operands.size() > 1;
  return inst->op == Op::kMarker || (writes && inst->space == ir::Space::kGlobal);
}

bool HasEffectInEveryLap(const ir::LoopFacts& facts) {
  return std::ranges::any_of(facts.in_every_lap, [](const Block* block) {
    return std::ranges::any_of(block->insts, IsSeenOutside);
  });
}

}  // namespace

void KeepEndlessLoops(ir::Function& function) {
  const ir::LoopForest loops(function);
  std::vector<ir::LoopFacts> at_risk = ir::FindLoopFacts(function, loops);
  std::erase_if(at_risk, [](const ir::LoopFacts& facts) {
    return facts.is_finite || (facts.has_exit && HasEffectInEveryLap(facts));
  });
  if (at_risk.empty()) return;
  ir::Builder b(function);
  Block* end = function.NewBlock();
  for (const ir::LoopFacts& facts : at_risk) {
    b.EmitAtEnd(facts.loop->header,
                [&] { b.WriteSlot(kLapsSlot, b.Add(b.ReadSlot(kLapsSlot, 32), 1)); });
    ir::LeaveUnless(b, facts, end, [&] { return b.Eq(ir::OpaqueZero(b), 0); });
  }
  ir::StartAtReturns(b, end);
  Value zero = ir::OpaqueZero(b);
  b.If(b.Ne(zero, 0),
       [&] { b.Store(b.Resize(zero, 64), b.ReadSlot(kLapsSlot, 32), {ir::Space::kGlobal, 4}); });
  b.Return();
  ir::SortBlocks(function);
  ir::BuildSsa(function);
}

}  // namespace clprintf2vk

#include "translator/quirks/keep_endless_loops.h"

#include <set>
#include <vector>

#include "translator/ir/launch.h"
#include "translator/ir/loop_facts.h"

namespace clprintf2vk {
namespace {

using ir::Inst;
using ir::Loop;
using ir::Op;
using ir::Value;

bool IsSeenOutside(const Inst* inst) {
  if (inst->op == Op::kStore || inst->op == Op::kAtomic) {
    // A generic pointer may be private too.
    return inst->operands.size() > 1 &&
           (inst->space == ir::Space::kGlobal || inst->space == ir::Space::kLocal);
  }
  return inst->op == Op::kMarker;
}

/// Adds the loops after which a value is used that changes from lap to lap.
void AddLoopsWithResults(const ir::Function& function, const ir::LoopForest& loops,
                         std::set<const Loop*>& kept) {
  // The innermost loop whose laps change each value.
  std::vector<const Loop*> varies_in(function.inst_count());
  function.ForEachInst([&](const Inst* inst) {
    const Loop*& own = varies_in[inst->id];
    const Loop* around = loops.LoopOf(inst->block);
    if (inst->op == Op::kPhi && around != nullptr && around->header == inst->block) own = around;
    for (Value operand : inst->operands) {
      const Loop* loop = varies_in[operand->id];
      for (; !loops.Contains(loop, inst->block); loop = loop->parent) kept.insert(loop);
      if (loop != nullptr && (own == nullptr || own->depth < loop->depth)) own = loop;
    }
  });
}

}  // namespace

void KeepEndlessLoops(ir::Function& function) {
  const ir::LoopForest loops(function);
  const std::vector<ir::LoopFacts> all = ir::FindLoopFacts(function, loops);
  if (all.empty()) return;
  std::set<const Loop*> kept = ir::LoopsWith(function, loops, IsSeenOutside);
  AddLoopsWithResults(function, loops, kept);
  ir::Builder b(function);
  for (const ir::LoopFacts& facts : all) {
    if (facts.is_finite || kept.contains(facts.loop)) continue;
    ir::EmitOnEdge(b, facts.latches[0], facts.loop->header, [&] {
      Value zero = ir::OpaqueZero(b);
      b.If(b.Ne(zero, 0), [&] { b.Store(b.Resize(zero, 64), zero, {ir::Space::kGlobal, 4}); });
    });
  }
  if (b.block() != nullptr) ir::SortBlocks(function);
}

}  // namespace clprintf2vk

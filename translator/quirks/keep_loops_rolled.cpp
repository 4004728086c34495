#include "translator/quirks/keep_loops_rolled.h"

#include <set>
#include <unordered_map>

#include "translator/ir/loop_facts.h"

namespace clprintf2vk {
namespace {

using ir::Inst;
using ir::Loop;

/// The most laps that lavapipe unrolls.
constexpr uint64_t kMostUnrolledLaps = 32;
/// These take about half a second to compile.
constexpr uint64_t kManyCopies = 200;

bool IsGlobalAccess(const Inst* inst) {
  return ir::IsAccess(inst->op) && inst->variable == nullptr;
}

bool IsPrivateAccess(const Inst* inst) {
  return ir::IsAccess(inst->op) && inst->variable != nullptr &&
         inst->variable->space == ir::Space::kPrivate;
}

}  // namespace

void KeepLoopsRolled(ir::Function& kernel) {
  const ir::LoopForest loops(kernel);
  const std::set<const Loop*> with_global = ir::LoopsWith(kernel, loops, IsGlobalAccess);
  const std::set<const Loop*> with_private = ir::LoopsWith(kernel, loops, IsPrivateAccess);
  std::vector<ir::Block*> headers;
  // How often the driver would repeat a loop's body, up to just over kManyCopies.
  std::unordered_map<const Loop*, uint64_t> copies{{nullptr, 1}};
  for (const ir::LoopFacts& facts : ir::FindLoopFacts(kernel, loops)) {
    const Loop* loop = facts.loop;
    copies[loop] = copies.at(loop->parent);
    if (!facts.short_count || !with_global.contains(loop) || with_private.contains(loop)) continue;
    const uint64_t laps = facts.short_count->laps;
    if (laps > kMostUnrolledLaps) continue;
    copies[loop] = std::min(copies[loop] * laps, kManyCopies + 1);
    headers.push_back(loop->header);
  }
  uint64_t added = 0;
  kernel.ForEachInst([&](const Inst* inst) {
    if (IsGlobalAccess(inst)) added += copies.at(loops.LoopOf(inst->block)) - 1;
  });
  if (added < kManyCopies) return;
  for (ir::Block* header : headers) header->stays_rolled = true;
}

}  // namespace clprintf2vk

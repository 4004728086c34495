#include "translator/quirks/share_loads.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <vector>

#include "translator/ir/builder.h"
#include "translator/ir/cfg.h"

namespace clprintf2vk {
namespace {

using ir::Block;
using ir::Inst;
using ir::Op;

/// Numbers a stretch of code in which memory stays as it is, for all that one work-item can know.
using MemoryState = uint32_t;
constexpr MemoryState kNotReached = 0;

bool MayChangeMemory(const Inst* inst) {
  return inst->has_effect() && inst->op != Op::kMarker && !ir::IsTerminator(inst->op);
}

}  // namespace

void ShareLoads(ir::Function& function) {
  const ir::DominatorTree tree(function);
  std::vector<MemoryState> states_at_end(function.blocks.size(), kNotReached);
  MemoryState newest = kNotReached;
  const auto state_at_start = [&](const Block* block) {
    if (block->predecessors.empty()) return ++newest;
    const MemoryState first = states_at_end[block->predecessors[0]->index];
    const auto agrees = [&](const Block* from) { return states_at_end[from->index] == first; };
    return first != kNotReached && std::ranges::all_of(block->predecessors, agrees) ? first
                                                                                    : ++newest;
  };
  std::map<std::tuple<MemoryState, uint32_t, uint8_t>, Inst*> loads;  // By address and width too.
  for (Block* block : function.blocks) {
    MemoryState state = state_at_start(block);
    std::erase_if(block->insts, [&](Inst* inst) {
      if (MayChangeMemory(inst)) state = ++newest;
      if (inst->op != Op::kLoad || inst->is_volatile) return false;
      Inst*& earlier = loads[{state, ir::Resolve(inst->operands[0])->id, inst->bits}];
      if (earlier == nullptr || !tree.Dominates(earlier->block, block)) earlier = inst;
      if (earlier != inst) inst->replacement = earlier;
      return earlier != inst;
    });
    states_at_end[block->index] = state;
  }
  ir::ResolveOperands(function);
}

}  // namespace clprintf2vk

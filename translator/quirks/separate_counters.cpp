#include "translator/quirks/separate_counters.h"

#include <set>

#include "translator/ir/builder.h"
#include "translator/ir/cfg.h"
#include "translator/ir/launch.h"
#include "translator/ir/loop_facts.h"

namespace clprintf2vk {
namespace {

bool MayPoll(const ir::Inst* inst) { return inst->op == ir::Op::kAtomic || inst->is_volatile; }

/// False in every lane, since no square leaves 5 when divided by 8.
ir::Value NeverInAnyLane(ir::Builder& b) {
  ir::Value lane = ir::SubgroupLane(b);
  return b.Eq(b.Mul(lane, lane), 5);
}

void SeparateStartValues(ir::Builder& b, ir::Block* header, size_t entry) {
  b.EmitAtEnd(header->predecessors[entry], [&] {
    ir::Value never = NeverInAnyLane(b);
    for (ir::Inst* phi : header->phis()) {
      if (phi->bits != 1 && phi->bits < 32) continue;  // Only halves are this narrow by now.
      ir::Value zero = b.Select(never, b.Like(phi, 1), b.Like(phi, 0));
      phi->operands[entry] = b.Xor(phi->operands[entry], zero);
    }
  });
}

}  // namespace

void SeparateCounters(ir::Function& function) {
  const ir::LoopForest loops(function);
  std::set<const ir::Loop*> around_polling;
  for (const ir::Loop* loop : ir::LoopsWith(function, loops, MayPoll)) {
    if (loop->parent != nullptr) around_polling.insert(loop->parent);
  }
  ir::Builder b(function);
  for (ir::Block* block : function.blocks) {
    const ir::Loop* loop = loops.LoopOf(block);
    if (!around_polling.contains(loop) || loop->header != block) continue;
    for (size_t i = 0; i < block->predecessors.size(); ++i) {
      if (!loops.Contains(loop, block->predecessors[i])) SeparateStartValues(b, block, i);
    }
  }
}

}  // namespace clprintf2vk

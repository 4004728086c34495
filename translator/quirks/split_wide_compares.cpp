#include "translator/quirks/split_wide_compares.h"

#include <algorithm>
#include <set>

#include "translator/ir/builder.h"
#include "translator/ir/cfg.h"

namespace clprintf2vk {

using ir::Op;
using ir::Value;

void SplitWideCompares(ir::Function& function) {
  const ir::LoopForest loops(function);
  const auto ends_loop = [&](const ir::Inst* inst) {
    return inst->op == Op::kCondBranch &&
           !std::ranges::all_of(inst->block->successors, [&](const ir::Block* to) {
             return loops.Contains(loops.LoopOf(inst->block), to);
           });
  };
  std::set<const ir::Inst*> compares;
  function.ForEachInst([&](const ir::Inst* user) {
    for (const ir::Inst* inst : user->operands) {
      const bool is_wide =
          (inst->op == Op::kULt || inst->op == Op::kULe) && inst->operands[0]->bits == 64;
      if (is_wide && !ends_loop(user)) compares.insert(inst);
    }
  });
  if (compares.empty()) return;
  ir::Rewrite(function, [&](ir::Builder& b, ir::Inst* inst) {
    if (!compares.contains(inst)) return inst;
    const auto compare = [&](Op op, unsigned shift) {
      Value first = b.Extract(inst->operands[0], shift, 32);
      return b.Binary(op, first, b.Extract(inst->operands[1], shift, 32));
    };
    Value tied = compare(Op::kEq, 32);
    Value low = compare(inst->op, 0);
    return b.Select(tied, low, compare(Op::kULt, 32));
  });
}

}  // namespace clprintf2vk

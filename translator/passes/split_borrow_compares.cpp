#include "translator/passes/split_borrow_compares.h"

#include <algorithm>
#include <set>

#include "translator/ir/builder.h"

namespace clprintf2vk {

using ir::Op;
using ir::Value;

void SplitBorrowCompares(ir::Function& function) {
  const auto operands_of = [](const ir::Inst* inst) {
    return std::pair<uint32_t, uint32_t>(std::minmax(inst->operands[0]->id, inst->operands[1]->id));
  };
  std::set<std::pair<uint32_t, uint32_t>> subtracted;
  function.ForEachInst([&](const ir::Inst* inst) {
    if (inst->op == Op::kSub && inst->bits == 64) subtracted.insert(operands_of(inst));
  });
  if (subtracted.empty()) return;
  ir::Rewrite(function, [&](ir::Builder& b, ir::Inst* inst) {
    if ((inst->op != Op::kULt && inst->op != Op::kULe) || !subtracted.contains(operands_of(inst)))
      return inst;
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

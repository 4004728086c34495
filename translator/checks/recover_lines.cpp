#include "translator/checks/recover_lines.h"

#include <vector>

#include "translator/ir/cfg.h"

namespace clprintf2vk::checks {

using ir::Inst;
using ir::Op;
using ir::Value;

void RecoverLines(const ir::Function& function) {
  const ir::DominatorTree tree(function);
  function.ForEachInst([&](Inst* inst) {
    if (inst->op != Op::kStore) return;
    for (Value operand : inst->operands) {
      if (inst->location == 0) inst->location = operand->location;
    }
    const ir::Block* before = tree.parent(inst->block);
    if (inst->location == 0 && before != nullptr) inst->location = before->terminator()->location;
  });
  std::vector<uint32_t> first_use(function.inst_count());
  for (size_t block = function.blocks.size(); block-- > 0;) {
    const auto& insts = function.blocks[block]->insts;
    for (size_t i = insts.size(); i-- > 0;) {
      Inst* inst = insts[i];
      const uint32_t location = inst->location != 0 ? inst->location : first_use[inst->id];
      if (location == 0) continue;
      if (inst->op == Op::kLoad) inst->location = location;
      for (Value operand : inst->operands) first_use[operand->id] = location;
    }
  }
}

}  // namespace clprintf2vk::checks

#include "translator/passes/remove_dead_code.h"

namespace clprintf2vk {

void RemoveDeadCode(ir::Function& function) {
  std::vector<bool> is_live(function.inst_count());
  ir::Values work;
  const auto keep = [&](ir::Inst* inst) {
    if (is_live[inst->id]) return;
    is_live[inst->id] = true;
    work.push_back(inst);
  };
  function.ForEachInst([&](ir::Inst* inst) {
    if (inst->has_effect()) keep(inst);
  });
  while (!work.empty()) {
    const ir::Inst* inst = work.back();
    work.pop_back();
    for (ir::Value operand : inst->operands) keep(operand);
  }
  for (ir::Block* block : function.blocks) {
    std::erase_if(block->insts, [&](const ir::Inst* inst) { return !is_live[inst->id]; });
  }
}

}  // namespace clprintf2vk

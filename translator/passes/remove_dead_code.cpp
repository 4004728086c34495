#include "translator/passes/remove_dead_code.h"

namespace clprintf2vk {

// Users follow their operands, so one sweep backwards settles all but what a back edge keeps alive.
void RemoveDeadCode(ir::Function& function) {
  std::vector<bool> is_live(function.inst_count());
  std::vector<bool> is_passed(function.inst_count());
  ir::Values work;
  const auto keep_operands = [&](const ir::Inst* user) {
    for (ir::Value operand : user->operands) {
      if (is_live[operand->id]) continue;
      is_live[operand->id] = true;
      if (is_passed[operand->id]) work.push_back(operand);
    }
  };
  std::vector<ir::Block*> with_passed;
  for (size_t b = function.blocks.size(); b-- > 0;) {
    ir::Block* block = function.blocks[b];
    for (size_t i = block->insts.size(); i-- > 0;) {
      const ir::Inst* inst = block->insts[i];
      if (is_live[inst->id] || inst->has_effect()) {
        is_live[inst->id] = true;
        keep_operands(inst);
        continue;
      }
      is_passed[inst->id] = true;
      if (with_passed.empty() || with_passed.back() != block) with_passed.push_back(block);
    }
  }
  while (!work.empty()) {
    const ir::Inst* inst = work.back();
    work.pop_back();
    keep_operands(inst);
  }
  for (ir::Block* block : with_passed) {
    std::erase_if(block->insts, [&](const ir::Inst* inst) { return !is_live[inst->id]; });
  }
}

}  // namespace clprintf2vk

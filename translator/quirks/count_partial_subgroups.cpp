#include "translator/quirks/count_partial_subgroups.h"

#include "translator/ir/launch.h"

namespace clprintf2vk {

void CountPartialSubgroups(ir::Function& function) {
  std::vector<ir::Value*> uses;
  function.ForEachInst([&](ir::Inst* inst) {
    for (ir::Value& operand : inst->operands) {
      if (operand->op == ir::Op::kDeviceBuiltin &&
          ir::BuiltinOf(operand) == spv::BuiltIn::NumSubgroups)
        uses.push_back(&operand);
    }
  });
  if (uses.empty()) return;
  ir::EmitAtEntry(function, [&](ir::Builder& b) {
    ir::Value lanes = ir::DeviceBuiltin(b, spv::BuiltIn::SubgroupSize);
    ir::Value last_item = b.Sub(ir::GroupItems(b), 1);
    ir::Value least = b.Add(b.Binary(ir::Op::kUDiv, last_item, lanes), 1);
    ir::Value count = b.Max(false, *uses[0], least);
    for (ir::Value* use : uses) *use = count;
  });
}

}  // namespace clprintf2vk

#include "translator/quirks/wrap_shuffles.h"

#include "translator/ir/launch.h"

namespace clprintf2vk {

void WrapShuffles(ir::Function& function) {
  if (!function.Contains(ir::Op::kSubgroup)) return;
  ir::Rewrite(function, [](ir::Builder& b, ir::Inst* inst) {
    if (inst->op == ir::Op::kSubgroup &&
        ir::SubgroupOperation::Unpack(inst->immediate).op == spv::Op::OpGroupNonUniformShuffle) {
      ir::Value last = b.Sub(ir::DeviceBuiltin(b, spv::BuiltIn::SubgroupSize), 1);
      inst->operands[1] = b.And(inst->operands[1], last);
    }
    return inst;
  });
}

}  // namespace clprintf2vk

#include "translator/quirks/hide_zeros.h"

#include "translator/ir/launch.h"

namespace clprintf2vk {

void HideZeros(ir::Function& kernel) {
  using ir::Op;
  ir::Rewrite(kernel, [](ir::Builder& b, ir::Inst* inst) {
    if (!ir::MakesFloat(inst->op) && inst->op != Op::kCall) return inst;
    for (ir::Value& operand : inst->operands) {
      if (operand->is(0)) operand = b.Resize(ir::OpaqueZero(b), operand->bits);
    }
    return inst;
  });
}

}  // namespace clprintf2vk

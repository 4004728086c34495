#include "translator/quirks/split_wide_shifts.h"

#include "translator/ir/builder.h"

namespace clprintf2vk {

void SplitWideShifts(ir::Function& function) {
  ir::Rewrite(function, [](ir::Builder& b, ir::Inst* inst) {
    if (inst->op != ir::Op::kShl || inst->bits != 64 || !inst->operands[1]->is(31)) return inst;
    ir::Value low = b.Shl(b.Resize(inst->operands[0], 32), 31);
    return b.Concat(low, b.Extract(inst->operands[0], 1, 32));
  });
}

}  // namespace clprintf2vk

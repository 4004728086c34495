#include "translator/quirks/hide_sign_extensions.h"

#include "translator/ir/builder.h"

namespace clprintf2vk {

void HideSignExtensions(ir::Function& function) {
  ir::Rewrite(function, [&](ir::Builder& b, ir::Inst* inst) {
    if (inst->op != ir::Op::kSExt) return inst;
    // Changed in place, because the builder would fold it too.
    function.SetOperands(inst, ir::Values{b.Shl(b.Resize(inst->operands[0], 64), 32), b.U64(32)});
    inst->op = ir::Op::kAShr;
    return inst;
  });
}

}  // namespace clprintf2vk

#include "translator/quirks/hide_sign_extensions.h"

#include "translator/ir/builder.h"

namespace clprintf2vk {

void HideSignExtensions(ir::Function& function) {
  ir::Rewrite(function, {ir::Op::kSExt}, [&](ir::Builder& b, ir::Inst* inst) {
    // Changed in place, because the builder would fold it too.
    function.ChangeOp(inst, ir::Op::kAShr,
                      ir::Values{b.Shl(b.Resize(inst->operands[0], 64), 32), b.U64(32)});
    return inst;
  });
}

}  // namespace clprintf2vk

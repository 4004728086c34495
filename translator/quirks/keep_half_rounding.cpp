#include "translator/quirks/keep_half_rounding.h"

#include "translator/ir/half.h"
#include "translator/ir/launch.h"

namespace clprintf2vk {

void KeepHalfRounding(ir::Function& function) {
  ir::Rewrite(function, {ir::Op::kHalf}, [](ir::Builder& b, ir::Inst* inst) {
    if (inst->immediate == static_cast<uint64_t>(ir::HalfOperation::kToFloat))
      inst->operands[0] = b.Or(inst->operands[0], b.Resize(ir::OpaqueZero(b), 16));
    return inst;
  });
}

}  // namespace clprintf2vk

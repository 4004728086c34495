#include "translator/quirks/divide_exactly.h"

#include <spirv/unified1/GLSL.std.450.h>

#include "translator/reader/device_arithmetic.h"

namespace clprintf2vk {

void DivideExactly(ir::Function& function, reader::DeviceLibrary& library) {
  ir::Rewrite(function, {ir::Op::kFDiv, ir::Op::kFMath}, [&](ir::Builder& b, ir::Inst* inst) {
    const bool divides = inst->op == ir::Op::kFDiv;
    const bool is_root = inst->op == ir::Op::kFMath && inst->immediate == GLSLstd450Sqrt;
    if (inst->bits != 64 || (!divides && !is_root)) return inst;
    ir::Value own_is_right = reader::DeviceDividesExactly(b);
    ir::Value exact = library.Call(b, divides ? "exact_divide_f64" : "exact_sqrt_f64", 64,
                                   {inst->operands.begin(), inst->operands.end()});
    return b.Select(own_is_right, b.Emit(*inst, inst->operands), exact);
  });
}

}  // namespace clprintf2vk

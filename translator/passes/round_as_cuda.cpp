#include "translator/passes/round_as_cuda.h"

#include "translator/reader/device_arithmetic.h"
#include "translator/reader/float_ops.h"

namespace clprintf2vk {
namespace {

using ir::Op;
using ir::Value;

Value Fma(ir::Builder& b, Value x, Value y, Value z) {
  return reader::FloatMath(b, GLSLstd450Fma, {x, y, z});
}

/// Adds `rest / slope` to the estimate, unless it is exact or a special value is involved.
Value Corrected(ir::Builder& b, Value estimate, Value rest, Value slope) {
  Value inverse = b.Binary(Op::kFDiv, reader::FloatConstant(b, 32, 1), slope);
  Value better = Fma(b, rest, inverse, estimate);
  Value is_finite = b.ULt(reader::Magnitude(b, better), reader::InfinityBits(32));
  Value helps = b.And(is_finite, b.Ne(reader::Magnitude(b, rest), 0));
  return b.Select(b.And(reader::DeviceFusesFma(b), helps), better, estimate);
}

}  // namespace

void RoundAsCuda(ir::Function& function) {
  if (!function.module.is_cuda) return;
  ir::Rewrite(function, [](ir::Builder& b, ir::Inst* inst) {
    const bool is_root = inst->op == Op::kCall && inst->callee->name.starts_with("sqrt_f32");
    if (inst->bits != 32 || (inst->op != Op::kFDiv && !is_root)) return inst;
    Value estimate = b.Emit(*inst, inst->operands);
    Value factor = is_root ? estimate : inst->operands[1];
    Value rest = Fma(b, reader::FlipSign(b, estimate), factor, inst->operands[0]);
    return Corrected(b, estimate, rest, is_root ? b.Binary(Op::kFAdd, factor, factor) : factor);
  });
}

}  // namespace clprintf2vk

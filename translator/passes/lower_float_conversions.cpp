#include "translator/passes/lower_float_conversions.h"

#include "translator/ir/builder.h"
#include "translator/ir/half.h"

namespace clprintf2vk {
namespace {

using ir::HalfOperation;
using ir::Inst;
using ir::Op;
using ir::Value;

bool ComputesInDouble(const ir::Function& function) {
  bool found = false;
  function.ForEachInst([&](const Inst* inst) {
    if (inst->op == Op::kFConvert) return;
    found |= (ir::MakesFloat(inst->op) && inst->bits == 64) ||
             (ir::ReadsFloats(inst->op) && inst->operands[0]->bits == 64);
  });
  return found;
}

/// The half that the device has made into the float `x`, or null.
Value HalfBehind(Value x) {
  x = ir::Resolve(x);
  const bool is_widened =
      x->op == Op::kHalf && x->immediate == static_cast<uint64_t>(HalfOperation::kToFloat);
  return is_widened ? x->operands[0] : nullptr;
}

/// A float has over twice a half's digits, so a sum or product of halves that was rounded to float
/// first ends as the same half.
Value RoundToHalf(ir::Builder& b, Value x) {
  if (x->op == Op::kFAdd || x->op == Op::kFSub || x->op == Op::kFMul) {
    Value first = HalfBehind(x->operands[0]);
    Value second = HalfBehind(x->operands[1]);
    const HalfOperation operation = x->op == Op::kFAdd   ? HalfOperation::kAdd
                                    : x->op == Op::kFSub ? HalfOperation::kSub
                                                         : HalfOperation::kMul;
    if (first != nullptr && second != nullptr) return ir::EmitHalf(b, operation, {first, second});
  }
  return ir::EmitHalf(b, HalfOperation::kFromFloat, {x});
}

}  // namespace

void LowerFloatConversions(ir::Function& function, reader::DeviceLibrary& library) {
  const bool has_double = ComputesInDouble(function);
  const bool has_half = ir::HasExactHalf(function.module.target);
  ir::Rewrite(
      function, {Op::kFConvert, Op::kSToF, Op::kUToF}, [&](ir::Builder& b, Inst* inst) -> Value {
        Value x = inst->operands[0];
        Value mode = b.U32(inst->immediate);
        const bool is_nearest =
            inst->immediate == static_cast<uint64_t>(ir::Rounding::kNearestEven);
        const unsigned bits = inst->bits;
        if (inst->op != Op::kFConvert) {
          if (is_nearest || x->bits < bits) return inst;
          const bool is_signed = inst->op == Op::kSToF;
          x = b.Resize(x, 64, is_signed);
          Value is_negative = is_signed ? b.SLt(x, 0) : b.Bool(false);
          return library.Call(b, bits == 32 ? "f32_from_u64" : "f64_from_u64", bits,
                              {b.Select(is_negative, b.Negate(x), x), is_negative, mode});
        }
        if (bits == 16 && x->bits == 32 && is_nearest && has_half) return RoundToHalf(b, x);
        if (bits == 16)
          return library.Call(b, x->bits == 32 ? "half_from_f32" : "half_from_f64", 16, {x, mode});
        if (x->bits == 64)
          return is_nearest && has_double ? inst : library.Call(b, "f32_from_f64", 32, {x, mode});
        if (x->bits == 16 && has_half) x = ir::EmitHalf(b, HalfOperation::kToFloat, {x});
        if (x->bits == 16) x = library.Call(b, "f32_from_half", 32, {x});
        if (bits == 32) return x;
        return has_double ? b.Emit(Op::kFConvert, 64, {x})
                          : library.Call(b, "f64_from_f32", 64, {x});
      });
}

}  // namespace clprintf2vk

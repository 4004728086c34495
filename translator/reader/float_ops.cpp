#include "translator/reader/float_ops.h"

#include <bit>
#include <cmath>

namespace clprintf2vk::reader {

using ir::Builder;
using ir::Op;
using ir::Value;

namespace {

/// Half division must round correctly, but a GPU's float quotient may be 2.5 ulp off and so cross a
/// midpoint. Its leading 13 bits times a half are exact, which gives a remainder to correct it by.
Value RefineHalfQuotient(Builder& b, Value x, Value y, Value quotient) {
  Value head = b.And(quotient, ~ir::Mask(11));
  Value remainder = b.Binary(Op::kFSub, x, b.Binary(Op::kFMul, head, y));
  Value refined = b.Binary(Op::kFAdd, head, b.Binary(Op::kFDiv, remainder, y));
  // A zero, infinite or NaN quotient is already right, and refines to zero or NaN.
  return b.Select(b.Binary(Op::kFLt, b.U32(0), Magnitude(b, refined)), refined, quotient);
}

/// Vulkan promises nothing for a float divisor above 2^126, and a GPU may well multiply by its
/// reciprocal, which flushes to zero. That is harmless only if the quotient is subnormal anyway.
void ScaleDownHugeDivisor(Builder& b, Value& dividend, Value& divisor) {
  constexpr float kLargestDivisor = 0x1p126F;
  const auto is_at_most = [](Value x, float bound) {
    return x->is_constant() &&
           std::abs(std::bit_cast<float>(static_cast<uint32_t>(x->immediate))) <= bound;
  };
  if (is_at_most(dividend, 1) || is_at_most(divisor, kLargestDivisor)) return;
  Value is_huge = b.ULt(FloatConstant(b, 32, kLargestDivisor), Magnitude(b, divisor));
  Value scale = b.Select(is_huge, FloatConstant(b, 32, 0.25), FloatConstant(b, 32, 1));
  dividend = b.Binary(Op::kFMul, dividend, scale);
  divisor = b.Binary(Op::kFMul, divisor, scale);
}

}  // namespace

Value ConvertFloat(Builder& builder, Value x, unsigned bits, ir::Rounding rounding) {
  if (x->bits == bits) return x;
  return builder.Emit(Op::kFConvert, bits, {x},
                      bits < x->bits ? static_cast<uint64_t>(rounding) : 0);
}

Value Computable(Builder& builder, Value x) {
  return x->bits == 16 ? ConvertFloat(builder, x, 32) : x;
}

Value FloatBinary(Builder& builder, Op op, Value x, Value y) {
  Value first = Computable(builder, x);
  Value second = Computable(builder, y);
  if (op == Op::kFDiv && x->bits == 32) ScaleDownHugeDivisor(builder, first, second);
  Value result = builder.Binary(op, first, second);
  if (op == Op::kFDiv && x->bits == 16) result = RefineHalfQuotient(builder, first, second, result);
  return ir::IsFloatCompare(op) ? result : ConvertFloat(builder, result, x->bits);
}

Value FloatMath(Builder& builder, GLSLstd450 function, ir::Values arguments) {
  const unsigned bits = arguments[0]->bits;
  for (Value& argument : arguments) argument = Computable(builder, argument);
  const ir::Inst model{
      .op = Op::kFMath, .bits = arguments[0]->bits, .immediate = static_cast<uint64_t>(function)};
  return ConvertFloat(builder, builder.Emit(model, arguments), bits);
}

Value FloatConstant(Builder& builder, unsigned bits, double value) {
  return bits == 64 ? builder.U64(std::bit_cast<uint64_t>(value))
                    : builder.U32(std::bit_cast<uint32_t>(static_cast<float>(value)));
}

Value Dot(Builder& builder, const ir::Values& x, const ir::Values& y) {
  Value sum = nullptr;
  for (size_t i = 0; i < x.size(); ++i) {
    Value first = Computable(builder, x[i]);
    Value second = Computable(builder, y[i]);
    sum = sum == nullptr ? builder.Binary(Op::kFMul, first, second)
                         : FloatMath(builder, GLSLstd450Fma, {first, second, sum});
  }
  return ConvertFloat(builder, sum, x[0]->bits);
}

uint64_t InfinityBits(unsigned bits) {
  return bits == 16 ? 0x7C00 : bits == 32 ? 0x7F800000 : 0x7FF0000000000000;
}

Value Magnitude(Builder& builder, Value x) { return builder.And(x, ~ir::SignBit(x->bits)); }

Value FlipSign(Builder& builder, Value x) { return builder.Xor(x, ir::SignBit(x->bits)); }

bool IsSignChange(const ir::Inst* x) {
  return x->bits == 64 && ((x->op == Op::kXor && x->operands[1]->is(ir::SignBit(64))) ||
                           (x->op == Op::kAnd && x->operands[1]->is(~ir::SignBit(64))));
}

Value IsNan(Builder& builder, Value x) {
  return builder.ULt(builder.Like(x, InfinityBits(x->bits)), Magnitude(builder, x));
}

}  // namespace clprintf2vk::reader

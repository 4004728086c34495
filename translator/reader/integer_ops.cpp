#include "translator/reader/integer_ops.h"

namespace clprintf2vk::reader {

using ir::Builder;
using ir::Op;
using ir::Value;

Value MultiplyHigh(Builder& b, bool is_signed, Value x, Value y) {
  const unsigned bits = x->bits;
  const unsigned wide = bits <= 16 ? 32 : 64;
  x = b.Resize(x, wide, is_signed);
  y = b.Resize(y, wide, is_signed);
  if (bits <= 32) return b.Extract(b.Mul(x, y), bits, bits);

  Value x_low = b.And(x, ir::Mask(32));
  Value y_low = b.And(y, ir::Mask(32));
  Value x_high = b.LShr(x, 32);
  Value y_high = b.LShr(y, 32);
  Value middle = b.Add(b.Mul(x_high, y_low), b.LShr(b.Mul(x_low, y_low), 32));
  Value other = b.Add(b.Mul(x_low, y_high), b.And(middle, ir::Mask(32)));
  Value high = b.Add(b.Add(b.Mul(x_high, y_high), b.LShr(middle, 32)), b.LShr(other, 32));
  if (is_signed) {
    high = b.Sub(b.Sub(high, b.And(b.AShr(x, 63), y)), b.And(b.AShr(y, 63), x));
  }
  if (bits == 64) return high;
  return b.Resize(b.Or(b.Shl(high, 64 - bits), b.LShr(b.Mul(x, y), bits)), bits);
}

Value AddSaturating(Builder& b, bool is_signed, Value x, Value y) {
  Value sum = b.Add(x, y);
  if (!is_signed) return b.Select(b.ULt(sum, x), b.Like(x, ~uint64_t{0}), sum);
  Value overflowed = b.SLt(b.And(b.Xor(sum, x), b.Xor(sum, y)), 0);
  return b.Select(overflowed, SignedLimit(b, b.SLt(x, 0), x->bits), sum);
}

Value CountOnes(Builder& b, Value x) {
  Value count = b.Emit(Op::kPopCount, 32, {b.Resize(x, 32)});
  return x->bits <= 32 ? count : b.Add(count, CountOnes(b, b.Extract(x, 32, x->bits - 32)));
}

Value CountLeadingZeros(Builder& b, Value x) {
  Value top = b.Emit(Op::kFindMsb, 32, {b.Resize(x, 32)});
  if (x->bits > 32) {
    Value high = b.Resize(b.Extract(x, 32, x->bits - 32), 32);
    top = b.Select(b.Eq(high, 0), top, b.Add(b.Emit(Op::kFindMsb, 32, {high}), 32));
  }
  return b.Sub(b.U32(x->bits - 1), top);
}

Value CountTrailingZeros(Builder& b, Value x) { return CountOnes(b, b.And(b.Not(x), b.Sub(x, 1))); }

Value ReverseBits(Builder& b, Value x) {
  const auto reverse = [&](Value word) { return b.Emit(Op::kBitReverse, 32, {word}); };
  Value reversed = reverse(b.Resize(x, 32));
  if (x->bits > 32) reversed = b.Concat(reverse(b.Extract(b.Resize(x, 64), 32, 32)), reversed);
  return b.Extract(reversed, reversed->bits - x->bits, x->bits);
}

Value Absolute(Builder& b, Value x) { return b.Select(b.SLt(x, 0), b.Negate(x), x); }

Value SignedLimit(Builder& b, Value is_negative, unsigned bits) {
  return b.Select(is_negative, b.Const(bits, ir::SignBit(bits)),
                  b.Const(bits, ir::SignBit(bits) - 1));
}

}  // namespace clprintf2vk::reader

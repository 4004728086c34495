// Integers of more than 64 bits, which optimizers make from closed-form sums, overflow tests and
// casts of whole vectors. They are worked on as 32-bit digits, the lowest first.

#include "translator/reader/instructions.h"

namespace clprintf2vk::reader {
namespace {

using ir::Builder;
using spv::Op;

Values ToDigits(Builder& b, Values scalars, size_t count, bool is_signed) {
  scalars.back() = b.Resize(scalars.back(), 64, is_signed);
  Value fill = is_signed ? b.AShr(scalars.back(), 63) : b.U64(0);
  scalars.resize(std::max(scalars.size(), (count + 1) / 2), fill);
  return Repack(b, scalars, std::vector<uint32_t>(count, 32));
}

Values Add(Builder& b, const Values& x, const Values& y, bool subtracts) {
  Value carry = b.U64(subtracts ? 1 : 0);
  return PerComponent(x.size(), [&](uint32_t i) {
    Value sum =
        b.Add(b.Add(carry, b.Resize(x[i], 64)), b.Resize(subtracts ? b.Not(y[i]) : y[i], 64));
    carry = b.LShr(sum, 32);
    return b.Resize(sum, 32);
  });
}

Values Multiply(Builder& b, const Values& x, const Values& y) {
  Values product(x.size(), b.U32(0));
  for (size_t i = 0; i < x.size(); ++i) {
    Value carry = b.U64(0);
    for (size_t j = 0; i + j < x.size(); ++j) {
      Value term = b.Mul(b.Resize(x[i], 64), b.Resize(y[j], 64));
      Value sum = b.Add(b.Add(term, carry), b.Resize(product[i + j], 64));
      product[i + j] = b.Resize(sum, 32);
      carry = b.LShr(sum, 32);
    }
  }
  return product;
}

/// A barrel shifter: one stage for each bit of the distance.
Values Shift(Builder& b, Values x, Value distance, Op op) {
  const auto count = static_cast<int>(x.size());
  Value fill = op == Op::OpShiftRightArithmetic ? b.AShr(x.back(), 31) : b.U32(0);
  for (int step = 1; step < 32 * count; step *= 2) {
    Value is_taken = b.Ne(b.And(distance, step), 0);
    if (is_taken->is(0)) continue;
    const auto digit = [&](int i) { return i >= 0 && i < count ? x[i] : fill; };
    x = PerComponent(count, [&](int i) {
      const int from = 32 * i + (op == Op::OpShiftLeftLogical ? -step : step);
      Value moved = b.Extract(b.Concat(digit(from >> 5), digit((from >> 5) + 1)), from & 31, 32);
      return b.Select(is_taken, moved, x[i]);
    });
  }
  return x;
}

Value Less(Builder& b, const Values& x, const Values& y, bool is_signed) {
  Value less = b.Bool(false);
  for (size_t i = 0; i < x.size(); ++i) {
    less = b.Select(b.Eq(x[i], y[i]), less, b.Less(is_signed && i + 1 == x.size(), x[i], y[i]));
  }
  return less;
}

Values Negate(Builder& b, const Values& x) { return Add(b, Values(x.size(), b.U32(0)), x, true); }

Values Select(Builder& b, Value condition, const Values& x, const Values& y) {
  return PerComponent(x.size(), [&](uint32_t i) { return b.Select(condition, x[i], y[i]); });
}

/// Long division, a bit at a time. The dividend moves up into the remainder, and the quotient
/// takes its place.
Values DivideUnsigned(Builder& b, const Values& x, Values y, bool wants_remainder) {
  const auto count = static_cast<std::ptrdiff_t>(x.size());
  y.push_back(b.U32(0));
  Values state = x;
  state.resize(x.size() + y.size(), b.U32(0));
  state.push_back(b.U32(32 * count));
  state = b.DoWhile(state, [&](Values& next) {
    Value steps = b.Sub(next.back(), 1);
    next.pop_back();
    next = Shift(b, next, b.U32(1), Op::OpShiftLeftLogical);
    const Values rest(next.begin() + count, next.end());
    Value fits = b.Not(Less(b, rest, y, false));
    std::ranges::copy(Select(b, fits, Add(b, rest, y, true), rest), next.begin() + count);
    next[0] = b.Or(next[0], b.Resize(fits, 32));
    next.push_back(steps);
    return b.Ne(steps, 0);
  });
  const auto first = state.begin() + (wants_remainder ? count : 0);
  return {first, first + count};
}

Values DivideSigned(Builder& b, const Values& x, const Values& y, bool wants_remainder) {
  const auto signed_like = [&](Value sign, const Values& digits) {
    return Select(b, b.SLt(sign, 0), Negate(b, digits), digits);
  };
  const Values dividend = signed_like(x.back(), x);
  const Values result = DivideUnsigned(b, dividend, signed_like(y.back(), y), wants_remainder);
  return signed_like(wants_remainder ? x.back() : b.Xor(x.back(), y.back()), result);
}

bool IsSigned(Op op) {
  return op == Op::OpSConvert || op == Op::OpSDiv || op == Op::OpSRem ||
         op == Op::OpShiftRightArithmetic || op == Op::OpSLessThan || op == Op::OpSLessThanEqual ||
         op == Op::OpSGreaterThan || op == Op::OpSGreaterThanEqual;
}

bool IsHandled(Op op) {
  return op == Op::OpUConvert || op == Op::OpSConvert || op == Op::OpIAdd || op == Op::OpISub ||
         op == Op::OpIMul || op == Op::OpSNegate || op == Op::OpUDiv || op == Op::OpSDiv ||
         op == Op::OpUMod || op == Op::OpSRem ||
         (op >= Op::OpIEqual && op <= Op::OpSLessThanEqual) ||
         (op >= Op::OpShiftRightLogical && op <= Op::OpNot);
}

Values Compute(Builder& b, Op op, const Values& x, const Values& y) {
  const auto each = [&](ir::Op bitwise) {
    return PerComponent(x.size(), [&](uint32_t i) { return b.Binary(bitwise, x[i], y[i]); });
  };
  switch (op) {
    case Op::OpIAdd:
    case Op::OpISub: return Add(b, x, y, op == Op::OpISub);
    case Op::OpIMul: return Multiply(b, x, y);
    case Op::OpSNegate: return Negate(b, x);
    case Op::OpUDiv:
    case Op::OpUMod: return DivideUnsigned(b, x, y, op == Op::OpUMod);
    case Op::OpSDiv:
    case Op::OpSRem: return DivideSigned(b, x, y, op == Op::OpSRem);
    case Op::OpBitwiseAnd: return each(ir::Op::kAnd);
    case Op::OpBitwiseOr: return each(ir::Op::kOr);
    case Op::OpBitwiseXor: return each(ir::Op::kXor);
    case Op::OpNot: return PerComponent(x.size(), [&](uint32_t i) { return b.Not(x[i]); });
    case Op::OpShiftLeftLogical:
    case Op::OpShiftRightLogical:
    case Op::OpShiftRightArithmetic: return Shift(b, x, y[0], op);
    case Op::OpIEqual:
    case Op::OpINotEqual: {
      Value same = b.Bool(true);
      for (Value equal : each(ir::Op::kEq)) same = b.And(same, equal);
      return {op == Op::OpIEqual ? same : b.Not(same)};
    }
    case Op::OpULessThan:
    case Op::OpSLessThan: return {Less(b, x, y, IsSigned(op))};
    case Op::OpUGreaterThan:
    case Op::OpSGreaterThan: return {Less(b, y, x, IsSigned(op))};
    case Op::OpULessThanEqual:
    case Op::OpSLessThanEqual: return {b.Not(Less(b, y, x, IsSigned(op)))};
    case Op::OpUGreaterThanEqual:
    case Op::OpSGreaterThanEqual: return {b.Not(Less(b, x, y, IsSigned(op)))};
    default: return x;
  }
}

}  // namespace

std::optional<Values> ReadWideInteger(ValueReader& reader, const Instruction& inst) {
  if (!IsHandled(inst.op())) return std::nullopt;
  const Type& result = reader.types().Get(inst[1]);
  const Type& first = reader.TypeOf(inst[3]);
  if (!result.is_wide() && !first.is_wide()) return std::nullopt;

  Builder& b = reader.builder();
  const size_t count = (std::max(result.bits, first.bits) + 31) / 32;
  const auto digits = [&](Id id) {
    const Operand& operand = reader.Get(id);
    if (operand.type->kind != Type::Kind::kInt) reader.Integer(id);
    return ToDigits(b, operand.scalars, count, IsSigned(inst.op()));
  };
  const Values x = digits(inst[3]);
  const bool is_unary = inst.op() == Op::OpUConvert || inst.op() == Op::OpSConvert ||
                        inst.op() == Op::OpNot || inst.op() == Op::OpSNegate;
  std::vector<uint32_t> widths;
  for (const Scalar& scalar : ScalarsOf(result)) widths.push_back(scalar.bits);
  return Repack(b, Compute(b, inst.op(), x, is_unary ? x : digits(inst[4])), widths);
}

}  // namespace clprintf2vk::reader

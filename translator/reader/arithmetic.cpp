#include <algorithm>

#include "translator/reader/device_library.h"
#include "translator/reader/float_modes.h"
#include "translator/reader/float_ops.h"
#include "translator/reader/instructions.h"
#include "translator/reader/integer_ops.h"
#include "translator/reader/opencl_std.h"

namespace clprintf2vk::reader {
namespace {

using Kind = Type::Kind;
using spv::Op;

enum Flags : uint8_t { kPlain = 0, kSwapped = 1, kNegated = 2 };

/// An instruction that is one IR operation on each pair of components.
struct BinaryRule {
  Op op;
  Kind kind;
  ir::Op lowered;
  uint8_t flags = kPlain;
};

constexpr BinaryRule kBinaryRules[] = {
    {Op::OpIAdd, Kind::kInt, ir::Op::kAdd},
    {Op::OpISub, Kind::kInt, ir::Op::kSub},
    {Op::OpIMul, Kind::kInt, ir::Op::kMul},
    {Op::OpUDiv, Kind::kInt, ir::Op::kUDiv},
    {Op::OpSDiv, Kind::kInt, ir::Op::kSDiv},
    {Op::OpUMod, Kind::kInt, ir::Op::kURem},
    {Op::OpSRem, Kind::kInt, ir::Op::kSRem},
    {Op::OpBitwiseAnd, Kind::kInt, ir::Op::kAnd},
    {Op::OpBitwiseOr, Kind::kInt, ir::Op::kOr},
    {Op::OpBitwiseXor, Kind::kInt, ir::Op::kXor},
    {Op::OpShiftLeftLogical, Kind::kInt, ir::Op::kShl},
    {Op::OpShiftRightLogical, Kind::kInt, ir::Op::kLShr},
    {Op::OpShiftRightArithmetic, Kind::kInt, ir::Op::kAShr},
    {Op::OpIEqual, Kind::kInt, ir::Op::kEq},
    {Op::OpINotEqual, Kind::kInt, ir::Op::kNe},
    {Op::OpULessThan, Kind::kInt, ir::Op::kULt},
    {Op::OpULessThanEqual, Kind::kInt, ir::Op::kULe},
    {Op::OpUGreaterThan, Kind::kInt, ir::Op::kULt, kSwapped},
    {Op::OpUGreaterThanEqual, Kind::kInt, ir::Op::kULe, kSwapped},
    {Op::OpSLessThan, Kind::kInt, ir::Op::kSLt},
    {Op::OpSLessThanEqual, Kind::kInt, ir::Op::kSLe},
    {Op::OpSGreaterThan, Kind::kInt, ir::Op::kSLt, kSwapped},
    {Op::OpSGreaterThanEqual, Kind::kInt, ir::Op::kSLe, kSwapped},
    {Op::OpPtrEqual, Kind::kPointer, ir::Op::kEq},
    {Op::OpPtrNotEqual, Kind::kPointer, ir::Op::kNe},
    {Op::OpLogicalAnd, Kind::kBool, ir::Op::kAnd},
    {Op::OpLogicalOr, Kind::kBool, ir::Op::kOr},
    {Op::OpLogicalEqual, Kind::kBool, ir::Op::kEq},
    {Op::OpLogicalNotEqual, Kind::kBool, ir::Op::kNe},
    {Op::OpFAdd, Kind::kFloat, ir::Op::kFAdd},
    {Op::OpFSub, Kind::kFloat, ir::Op::kFSub},
    {Op::OpFMul, Kind::kFloat, ir::Op::kFMul},
    {Op::OpFDiv, Kind::kFloat, ir::Op::kFDiv},
    {Op::OpFOrdEqual, Kind::kFloat, ir::Op::kFEq},
    {Op::OpFOrdLessThan, Kind::kFloat, ir::Op::kFLt},
    {Op::OpFOrdLessThanEqual, Kind::kFloat, ir::Op::kFLe},
    {Op::OpFOrdGreaterThan, Kind::kFloat, ir::Op::kFLt, kSwapped},
    {Op::OpFOrdGreaterThanEqual, Kind::kFloat, ir::Op::kFLe, kSwapped},
    {Op::OpFUnordNotEqual, Kind::kFloat, ir::Op::kFEq, kNegated},
    {Op::OpFUnordGreaterThanEqual, Kind::kFloat, ir::Op::kFLt, kNegated},
    {Op::OpFUnordGreaterThan, Kind::kFloat, ir::Op::kFLe, kNegated},
    {Op::OpFUnordLessThanEqual, Kind::kFloat, ir::Op::kFLt, kSwapped | kNegated},
    {Op::OpFUnordLessThan, Kind::kFloat, ir::Op::kFLe, kSwapped | kNegated},
};

Values ReadBinary(ValueReader& reader, const Instruction& inst, const BinaryRule& rule) {
  ir::Builder& b = reader.builder();
  if (rule.kind == Kind::kFloat) RequireRoundingToNearest(reader.source(), inst[2]);
  const Type& type = reader.TypeOf(inst[3]);
  // LLVM's back end compares pointers, and combines bools, with the integer instructions.
  const Kind found = type.component().kind;
  const bool is_bitwise =
      ir::IsBitwise(rule.lowered) || rule.lowered == ir::Op::kEq || rule.lowered == ir::Op::kNe;
  const bool is_tolerated =
      rule.kind == Kind::kInt && ((found == Kind::kPointer && ir::IsIntegerCompare(rule.lowered)) ||
                                  (found == Kind::kBool && is_bitwise));
  const Shape shape = reader.ShapeOf(type, is_tolerated ? found : rule.kind);
  const bool shifts = ir::IsShift(rule.lowered);
  const Values& left = reader.Get(inst[3], shape);
  // It also folds a truncation and an extension into one mask, and drops the change of width.
  const bool masks = inst.op() == Op::OpBitwiseAnd && found == Kind::kInt;
  const uint32_t bits = masks ? reader.ResultShape(inst, Kind::kInt).bits : shape.bits;
  const Values& right = reader.Get(inst[4], shifts || masks ? shape.With(Kind::kInt) : shape);
  return PerComponent(shape.count, [&](uint32_t i) {
    Value x = b.Resize(left[i], bits);
    Value y = b.Resize(right[i], x->bits);
    if ((rule.flags & kSwapped) != 0) std::swap(x, y);
    Value result = rule.kind == Kind::kFloat ? FloatBinary(b, rule.lowered, x, y)
                                             : b.Binary(rule.lowered, x, y);
    if (shifts && b.module().is_cuda && !reader.module().is_library()) {
      // NVIDIA's GPUs shift everything out, and `(1u << lanes) - 1` counts on that.
      Value emptied = rule.lowered == ir::Op::kAShr ? b.AShr(x, x->bits - 1U) : b.Like(x, 0);
      result = b.Select(b.ULt(y, uint64_t{x->bits}), result, emptied);
    }
    return (rule.flags & kNegated) != 0 ? b.Not(result) : result;
  });
}

/// Applies `apply` to each component of one operand, or of two of the same shape.
template <typename Apply>
Values Each(ValueReader& reader, const Instruction& inst, Kind kind, Apply apply) {
  const Shape shape = reader.ShapeOf(reader.TypeOf(inst[3]), kind);
  return PerComponent(shape.count, [&](uint32_t i) {
    Value x = reader.Get(inst[3], shape)[i];
    if constexpr (std::is_invocable_v<Apply, Value>) {
      return apply(x);
    } else {
      return apply(x, reader.Get(inst[4], shape)[i]);
    }
  });
}

/// The instructions whose result is a struct of a low and a high half.
Values ReadExtended(ValueReader& reader, const Instruction& inst) {
  ir::Builder& b = reader.builder();
  const Op op = inst.op();
  Values result = Each(reader, inst, Kind::kInt, [&](Value x, Value y) {
    return op == Op::OpIAddCarry ? b.Add(x, y) : op == Op::OpISubBorrow ? b.Sub(x, y) : b.Mul(x, y);
  });
  const Values high = Each(reader, inst, Kind::kInt, [&](Value x, Value y) {
    if (op == Op::OpIAddCarry) return b.Resize(b.ULt(b.Add(x, y), x), x->bits);
    if (op == Op::OpISubBorrow) return b.Resize(b.ULt(x, y), x->bits);
    return MultiplyHigh(b, op == Op::OpSMulExtended, x, y);
  });
  result.insert(result.end(), high.begin(), high.end());
  return result;
}

Values ReadBitField(ValueReader& reader, const Instruction& inst) {
  ir::Builder& b = reader.builder();
  const bool inserts = inst.op() == Op::OpBitFieldInsert;
  const unsigned bits = reader.ResultShape(inst, Kind::kInt).bits;
  Value offset = b.Resize(reader.Integer(inst[inserts ? 5 : 4]), bits);
  Value count = b.Resize(reader.Integer(inst[inserts ? 6 : 5]), bits);
  Value spare = b.Sub(b.Const(bits, bits), count);
  Value is_empty = b.Eq(count, 0);
  reader.Get(inst[3], reader.ResultShape(inst, Kind::kInt));
  if (inserts) {
    Value mask = b.Shl(b.LShr(b.Const(bits, ~uint64_t{0}), spare), offset);
    return Each(reader, inst, Kind::kInt, [&](Value base, Value part) {
      return b.Select(is_empty, base, b.Xor(base, b.And(b.Xor(base, b.Shl(part, offset)), mask)));
    });
  }
  const ir::Op down = inst.op() == Op::OpBitFieldSExtract ? ir::Op::kAShr : ir::Op::kLShr;
  return Each(reader, inst, Kind::kInt, [&](Value x) {
    return b.Select(is_empty, b.Like(x, 0), b.Binary(down, b.Shl(x, b.Sub(spare, offset)), spare));
  });
}

Value ReadIntegerDot(ValueReader& reader, const Instruction& inst) {
  ir::Builder& b = reader.builder();
  const Op op = inst.op();
  const unsigned bits = reader.ResultShape(inst, Kind::kInt).bits;
  const auto components = [&](Id id) {
    const Values& given = reader.Get(id, reader.ShapeOf(reader.TypeOf(inst[3]), Kind::kInt));
    constexpr uint32_t kPackedBytes[] = {8, 8, 8, 8};
    return given.size() == 1 ? Repack(b, given, kPackedBytes) : given;
  };
  const Values x = components(inst[3]);
  const Values y = components(inst[4]);
  const bool x_signed = op != Op::OpUDot && op != Op::OpUDotAccSat;
  const bool y_signed = op == Op::OpSDot || op == Op::OpSDotAccSat;
  Value sum = b.Const(bits, 0);
  for (size_t i = 0; i < x.size(); ++i) {
    sum = b.Add(sum, b.Mul(b.Resize(x[i], bits, x_signed), b.Resize(y[i], bits, y_signed)));
  }
  if (op < Op::OpSDotAccSat) return sum;
  return AddSaturating(b, x_signed, sum, reader.Get(inst[5], Shape{Kind::kInt, bits})[0]);
}

std::optional<Values> ReadIntegerOrBool(ValueReader& reader, const Instruction& inst) {
  ir::Builder& b = reader.builder();
  const auto each = [&](auto apply) { return Each(reader, inst, Kind::kInt, apply); };
  switch (inst.op()) {
    case Op::OpSNegate: return each([&](Value x) { return b.Negate(x); });
    case Op::OpNot: return each([&](Value x) { return b.Not(x); });
    case Op::OpLogicalNot:
      return Each(reader, inst, Kind::kBool, [&](Value x) { return b.Not(x); });
    case Op::OpBitReverse: return each([&](Value x) { return ReverseBits(b, x); });
    case Op::OpBitCount:
      return each([&](Value x) {
        return b.Resize(CountOnes(b, x), reader.ResultShape(inst, Kind::kInt).bits);
      });
    case Op::OpSMod:
      return each([&](Value x, Value y) {
        Value rest = b.Binary(ir::Op::kSRem, x, y);
        return b.Select(b.And(b.Ne(rest, 0), b.SLt(b.Xor(rest, y), 0)), b.Add(rest, y), rest);
      });
    case Op::OpIAddCarry:
    case Op::OpISubBorrow:
    case Op::OpUMulExtended:
    case Op::OpSMulExtended: return ReadExtended(reader, inst);
    case Op::OpBitFieldInsert:
    case Op::OpBitFieldSExtract:
    case Op::OpBitFieldUExtract: return ReadBitField(reader, inst);
    case Op::OpSDot:
    case Op::OpUDot:
    case Op::OpSUDot:
    case Op::OpSDotAccSat:
    case Op::OpUDotAccSat:
    case Op::OpSUDotAccSat: return Values{ReadIntegerDot(reader, inst)};
    case Op::OpAny:
    case Op::OpAll: {
      const bool is_all = inst.op() == Op::OpAll;
      Value result = b.Bool(is_all);
      // LLVM's back end passes on the integers of OpenCL C's any and all, which test signs.
      const bool has_integers = reader.TypeOf(inst[3]).component().kind == Kind::kInt;
      Each(reader, inst, has_integers ? Kind::kInt : Kind::kBool, [&](Value x) {
        if (has_integers) x = b.SLt(x, 0);
        return result = is_all ? b.And(result, x) : b.Or(result, x);
      });
      return Values{result};
    }
    default: return std::nullopt;
  }
}

std::optional<Values> ReadFloat(ValueReader& reader, const Instruction& inst) {
  ir::Builder& b = reader.builder();
  const auto each = [&](auto apply) { return Each(reader, inst, Kind::kFloat, apply); };
  const auto infinity = [&](Value x) { return b.Like(x, InfinityBits(x->bits)); };
  const auto differ = [&](Value x, Value y) {
    return b.Or(FloatBinary(b, ir::Op::kFLt, x, y), FloatBinary(b, ir::Op::kFLt, y, x));
  };
  const auto unordered = [&](Value x, Value y) { return b.Or(IsNan(b, x), IsNan(b, y)); };
  const auto remainder = [&](Value x, Value y) {
    return CallMaths(reader, "fmod", x->bits, {x, y});
  };
  if (inst.op() == kOpFma) {
    RequireRoundingToNearest(reader.source(), inst[2]);
    return ReadAsOpenclStd(reader, inst[1], "fma", inst.From(3));
  }
  switch (inst.op()) {
    case Op::OpFNegate: return each([&](Value x) { return FlipSign(b, x); });
    case Op::OpFRem: return each(remainder);
    case Op::OpFMod:
      return each([&](Value x, Value y) {
        Value rest = remainder(x, y);
        Value is_opposite = b.And(b.Ne(Magnitude(b, rest), 0), b.SLt(b.Xor(rest, y), 0));
        return b.Select(is_opposite, FloatBinary(b, ir::Op::kFAdd, rest, y), rest);
      });
    case Op::OpVectorTimesScalar:
      return each([&](Value x) {
        return FloatBinary(b, ir::Op::kFMul, x,
                           reader.Get(inst[4], Shape{Kind::kFloat, x->bits})[0]);
      });
    case Op::OpDot: {
      const Shape shape = reader.ShapeOf(reader.TypeOf(inst[3]), Kind::kFloat);
      return Values{Dot(b, reader.Get(inst[3], shape), reader.Get(inst[4], shape))};
    }
    case Op::OpFOrdNotEqual:
    case Op::OpLessOrGreater: return each(differ);
    case Op::OpFUnordEqual: return each([&](Value x, Value y) { return b.Not(differ(x, y)); });
    case Op::OpUnordered: return each(unordered);
    case Op::OpOrdered: return each([&](Value x, Value y) { return b.Not(unordered(x, y)); });
    case Op::OpIsNan: return each([&](Value x) { return IsNan(b, x); });
    case Op::OpIsInf: return each([&](Value x) { return b.Eq(Magnitude(b, x), infinity(x)); });
    case Op::OpIsFinite: return each([&](Value x) { return b.ULt(Magnitude(b, x), infinity(x)); });
    case Op::OpIsNormal:
      return each([&](Value x) {
        Value exponent = b.And(x, infinity(x));
        return b.And(b.Ne(exponent, 0), b.Ne(exponent, infinity(x)));
      });
    case Op::OpSignBitSet: return each([&](Value x) { return b.SLt(x, 0); });
    default: return std::nullopt;
  }
}

}  // namespace

std::optional<Values> ReadArithmetic(ValueReader& reader, const Instruction& inst) {
  const BinaryRule* rule = std::ranges::find(kBinaryRules, inst.op(), &BinaryRule::op);
  if (rule != std::end(kBinaryRules)) return ReadBinary(reader, inst, *rule);
  if (std::optional<Values> result = ReadIntegerOrBool(reader, inst)) return result;
  return ReadFloat(reader, inst);
}

}  // namespace clprintf2vk::reader

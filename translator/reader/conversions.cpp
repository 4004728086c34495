#include <algorithm>
#include <cmath>

#include "clprintf2vk/fail.h"
#include "clprintf2vk/pointer.h"
#include "translator/reader/float_ops.h"
#include "translator/reader/instructions.h"

namespace clprintf2vk::reader {
namespace {

using ir::Builder;
using ir::Rounding;
using spv::Op;
using Kind = Type::Kind;

struct ConversionRule {
  Op op;
  Kind from;
  bool from_signed;
  Kind to;
  bool to_signed;
};

constexpr ConversionRule kRules[] = {
    {Op::OpUConvert, Kind::kInt, false, Kind::kInt, false},
    {Op::OpSConvert, Kind::kInt, true, Kind::kInt, true},
    {Op::OpSatConvertSToU, Kind::kInt, true, Kind::kInt, false},
    {Op::OpSatConvertUToS, Kind::kInt, false, Kind::kInt, true},
    {Op::OpConvertFToU, Kind::kFloat, true, Kind::kInt, false},
    {Op::OpConvertFToS, Kind::kFloat, true, Kind::kInt, true},
    {Op::OpConvertUToF, Kind::kInt, false, Kind::kFloat, true},
    {Op::OpConvertSToF, Kind::kInt, true, Kind::kFloat, true},
    {Op::OpFConvert, Kind::kFloat, true, Kind::kFloat, true},
    {Op::OpConvertPtrToU, Kind::kPointer, false, Kind::kInt, false},
    {Op::OpConvertUToPtr, Kind::kInt, false, Kind::kPointer, false},
    {Op::OpPtrCastToGeneric, Kind::kPointer, false, Kind::kPointer, false},
    {Op::OpGenericCastToPtr, Kind::kPointer, false, Kind::kPointer, false},
    {Op::OpPtrCastToCrossWorkgroupINTEL, Kind::kPointer, false, Kind::kPointer, false},
    {Op::OpCrossWorkgroupCastToPtrINTEL, Kind::kPointer, false, Kind::kPointer, false},
};

Value FloatToInteger(Builder& b, Value x, const Conversion& conversion) {
  x = Computable(b, x);
  const unsigned bits = conversion.to.bits;
  const bool is_signed = conversion.to_signed;
  switch (conversion.rounding.value_or(Rounding::kTowardZero)) {
    case Rounding::kNearestEven: x = FloatMath(b, GLSLstd450RoundEven, {x}); break;
    case Rounding::kUp: x = FloatMath(b, GLSLstd450Ceil, {x}); break;
    case Rounding::kDown: x = FloatMath(b, GLSLstd450Floor, {x}); break;
    case Rounding::kTowardZero: break;
  }
  const ir::Op op = is_signed || bits < 32 ? ir::Op::kFToS : ir::Op::kFToU;
  Value result = b.Resize(b.Emit(op, bits <= 32 ? 32 : 64, {x}), bits);
  if (!conversion.saturates) return result;

  // Both bounds are powers of two, so every float type holds them exactly.
  const unsigned value_bits = is_signed ? bits - 1 : bits;
  const double above = std::ldexp(1.0, static_cast<int>(value_bits));
  Value too_high = b.Binary(ir::Op::kFLe, FloatConstant(b, x->bits, above), x);
  Value too_low = b.Binary(ir::Op::kFLe, x, FloatConstant(b, x->bits, is_signed ? -above : 0));
  result = b.Select(too_high, b.Const(bits, ir::Mask(value_bits)), result);
  result = b.Select(too_low, b.Const(bits, ~ir::Mask(value_bits)), result);
  return b.Select(IsNan(b, x), b.Const(bits, 0), result);
}

/// The bits that a cast sees of an operand.
Values BitsOf(Builder& b, const Operand& operand) {
  if (!operand.type->is_mapped_pointer()) return operand.scalars;
  return PerComponent(operand.scalars.size(),
                      [&](uint32_t i) { return b.ToAddress(operand.scalars[i]); });
}

/// The value of type `type` that has these bits.
Values FromBits(Builder& b, Values scalars, const Type& type) {
  if (!type.is_mapped_pointer()) return scalars;
  for (Value& scalar : scalars)
    scalar = b.ToPointer(b.Resize(scalar, b.module().pointer_bits), type.component().space());
  return scalars;
}

Values ReadByRule(ValueReader& reader, const Instruction& inst, const ConversionRule& rule) {
  Conversion conversion{.from = reader.ShapeOf(reader.TypeOf(inst[3]), rule.from),
                        .from_signed = rule.from_signed,
                        .to = reader.ResultShape(inst, rule.to),
                        .to_signed = rule.to_signed};
  conversion.saturates =
      rule.op == Op::OpSatConvertSToU || rule.op == Op::OpSatConvertUToS ||
      reader.source().Decoration(inst[2], spv::Decoration::SaturatedConversion) != nullptr;
  // C++ leaves a float that does not fit undefined, but CUDA's documents do not.
  conversion.saturates |= reader.module().module().is_cuda && !reader.module().is_library() &&
                          rule.from == Kind::kFloat && conversion.to.bits >= 32;
  if (const Instruction* mode =
          reader.source().Decoration(inst[2], spv::Decoration::FPRoundingMode)) {
    conversion.rounding = static_cast<Rounding>((*mode)[3] & 3);
  }
  Builder& b = reader.builder();
  const Values from = BitsOf(b, reader.Get(inst[3]));
  return FromBits(
      b, PerComponent(from.size(), [&](uint32_t i) { return Convert(b, from[i], conversion); }),
      reader.types().Get(inst[1]));
}

Values ReadBitcast(ValueReader& reader, const Instruction& inst) {
  const Operand& from = reader.Get(inst[3]);
  const Type& to = reader.types().Get(inst[1]);
  const Values bits = BitsOf(reader.builder(), from);
  std::vector<uint32_t> widths;
  int64_t spare_bits = 0;
  for (Value scalar : bits) spare_bits += scalar->bits;
  for (const Scalar& scalar : ScalarsOf(to))
    spare_bits -= widths.emplace_back(scalar.address_space ? scalar.address_bits : scalar.bits);
  // as_type() between a vector of three and something as large as a vector of four is allowed.
  if (spare_bits != 0 && to.size != from.type->size) {
    Fail(ErrorCode::kInvalidModule, "ill-typed module: {} and {} differ in size",
         reader.types().Describe(*from.type), reader.types().Describe(to));
  }
  return FromBits(reader.builder(), Repack(reader.builder(), bits, widths), to);
}

Value PointsInto(Builder& b, Value pointer, ir::Space space) {
  Value tag = b.LShr(pointer, kPointerTagShift);
  Value is_local = b.Eq(tag, kLocalTag);
  Value is_private = b.Eq(tag, kPrivateTag);
  if (space == ir::Space::kLocal) return is_local;
  return space == ir::Space::kPrivate ? is_private : b.Not(b.Or(is_local, is_private));
}

}  // namespace

Values Repack(Builder& builder, const Values& scalars, std::span<const uint32_t> widths) {
  size_t next = 0;
  unsigned used = 0;
  return PerComponent(widths.size(), [&](uint32_t i) {
    Value result = nullptr;
    for (unsigned missing = widths[i]; missing > 0;) {
      if (next == scalars.size()) return builder.Concat(result, builder.Const(missing, 0));
      const unsigned taken = std::min(missing, scalars[next]->bits - used);
      result = builder.Concat(result, builder.Extract(scalars[next], used, taken));
      missing -= taken;
      used = (used + taken) % scalars[next]->bits;
      if (used == 0) ++next;
    }
    return result;
  });
}

Value Saturate(Builder& b, Value x, bool from_signed, unsigned bits, bool to_signed) {
  const unsigned from_value_bits = from_signed ? x->bits - 1 : x->bits;
  const unsigned to_value_bits = to_signed ? bits - 1 : bits;
  const bool narrows = to_value_bits < from_value_bits;
  if (narrows) x = b.Min(from_signed, x, b.Like(x, ir::Mask(to_value_bits)));
  if (from_signed && (narrows || !to_signed)) {
    x = b.Max(true, x, b.Like(x, to_signed ? ~ir::Mask(to_value_bits) : 0));
  }
  return b.Resize(x, bits, from_signed);
}

Value Convert(Builder& b, Value x, const Conversion& conversion) {
  const unsigned bits = conversion.to.bits;
  const Rounding rounding = conversion.rounding.value_or(Rounding::kNearestEven);
  const bool to_float = conversion.to.kind == Kind::kFloat;
  if (conversion.from.kind == Kind::kFloat) {
    return to_float ? ConvertFloat(b, x, bits, rounding) : FloatToInteger(b, x, conversion);
  }
  if (!to_float) {
    return conversion.saturates ? Saturate(b, x, conversion.from_signed, bits, conversion.to_signed)
                                : b.Resize(x, bits, conversion.from_signed);
  }
  // Every integer within a half's range is exact as a float, so rounding twice does no harm.
  x = b.Resize(x, x->bits <= 32 ? 32 : 64, conversion.from_signed);
  Value result = b.Emit(conversion.from_signed ? ir::Op::kSToF : ir::Op::kUToF, std::max(bits, 32U),
                        {x}, bits == 16 ? 0 : static_cast<uint64_t>(rounding));
  return ConvertFloat(b, result, bits, rounding);
}

std::optional<Values> ReadConversion(ValueReader& reader, const Instruction& inst) {
  const ConversionRule* rule = std::ranges::find(kRules, inst.op(), &ConversionRule::op);
  if (rule != std::end(kRules)) return ReadByRule(reader, inst, *rule);
  Builder& b = reader.builder();
  switch (inst.op()) {
    case Op::OpBitcast: return ReadBitcast(reader, inst);
    case Op::OpGenericCastToPtrExplicit: {
      Value pointer = reader.Pointer(inst[3]);
      Value fits = PointsInto(b, pointer, reader.types().Get(inst[1]).space());
      return Values{b.Select(fits, pointer, b.U64(0))};
    }
    case Op::OpGenericPtrMemSemantics: {
      using Semantics = spv::MemorySemanticsMask;
      return Values{b.Select(PointsInto(b, reader.Pointer(inst[3]), ir::Space::kLocal),
                             b.U32(spirv::Word(Semantics::WorkgroupMemory)),
                             b.U32(spirv::Word(Semantics::CrossWorkgroupMemory)))};
    }
    default: return std::nullopt;
  }
}

}  // namespace clprintf2vk::reader

#include "translator/passes/image_position.h"

#include "translator/reader/float_ops.h"

namespace clprintf2vk::images {
namespace {

using ir::Builder;
using ir::Op;
using ir::Value;
using reader::FloatMath;
using Addressing = Sampler::Addressing;

Value Float(Builder& b, double value) { return reader::FloatConstant(b, 32, value); }

/// Keeps a coordinate among the floats that an int can hold. NaN becomes the lowest of them.
Value Limit(Builder& b, Value x) {
  Value lowest = Float(b, -0x1p31);
  Value highest = Float(b, 0x1p31 - 128);
  return b.Select(b.Binary(Op::kFLe, lowest, x),
                  b.Select(b.Binary(Op::kFLt, x, highest), x, highest), lowest);
}

Value ToInt(Builder& b, Value whole) { return b.Emit(Op::kFToS, 32, {whole}); }

}  // namespace

Position::Position(Builder& builder, const Argument& image, const ir::Inst* access)
    : b_(builder), image_(image), inst_(access), access_(ir::ImageAccess::Of(access)) {}

Value Position::IsSamplerDefined() const {
  Value repeats = b_.Or(Has(Addressing::kRepeat), Has(Addressing::kMirroredRepeat));
  Value is_normalized = Has(Sampler::kNormalizedBit);
  Value is_undefined = access_.has_float_coordinates ? b_.And(repeats, b_.Not(is_normalized))
                                                     : b_.Or(repeats, is_normalized);
  if (!access_.has_float_coordinates || access_.texels != TexelKind::kFloat)
    is_undefined = b_.Or(is_undefined, Has(Sampler::kLinearBit));
  return b_.Not(is_undefined);
}

Value Position::IsAddressed() const {
  // Any sampler clamps the layer.
  const uint32_t count = access_.has_sampler ? image_.type().axes() : image_.type().coordinates();
  Value is_inside = b_.Bool(true);
  for (uint32_t i = 0; i < count; ++i)
    is_inside = b_.And(is_inside, b_.ULt(Index(i), image_.Extent(i)));
  return b_.Or(is_inside, b_.Not(Has(Addressing::kNone)));
}

Value Position::Index(uint32_t coordinate) const {
  if (!access_.has_float_coordinates) return Given(coordinate);
  if (coordinate >= image_.type().axes())
    return ToInt(b_, FloatMath(b_, GLSLstd450RoundEven, {Limit(b_, Given(coordinate))}));
  return ToInt(b_, FloatMath(b_, GLSLstd450Floor, {InTexels(coordinate)}));
}

Value Position::IsLinear() const {
  const bool can_blend = access_.has_float_coordinates && access_.texels == TexelKind::kFloat;
  return can_blend ? Has(Sampler::kLinearBit) : b_.Bool(false);
}

Position::Tap Position::Nearest(uint32_t coordinate) const {
  return Address(coordinate, Index(coordinate));
}

std::array<Position::Tap, 2> Position::Neighbours(uint32_t axis) const {
  Value from_centre = b_.Binary(Op::kFSub, InTexels(axis), Float(b_, 0.5));
  Value whole = FloatMath(b_, GLSLstd450Floor, {from_centre});
  Value first = ToInt(b_, whole);
  std::array taps = {Address(axis, first), Address(axis, b_.Add(first, 1))};
  taps[1].weight = b_.Binary(Op::kFSub, from_centre, whole);
  taps[0].weight = b_.Binary(Op::kFSub, Float(b_, 1), taps[1].weight);
  return taps;
}

Value Position::Has(uint32_t sampler_bit) const {
  return b_.Ne(b_.And(inst_->operands[ir::ImageAccess::kSampler], sampler_bit), 0);
}

Value Position::Has(Addressing addressing) const {
  constexpr uint32_t kAddressingBits = Sampler::kLinearBit - (1 << Sampler::kAddressingShift);
  return b_.Eq(b_.And(inst_->operands[ir::ImageAccess::kSampler], kAddressingBits),
               Sampler{.addressing = addressing}.bits());
}

Value Position::Given(uint32_t coordinate) const {
  return inst_->operands[ir::ImageAccess::kCoordinates + coordinate];
}

Value Position::InTexels(uint32_t axis) const {
  Value given = Given(axis);
  Value repeated = b_.Binary(Op::kFSub, given, FloatMath(b_, GLSLstd450Floor, {given}));
  Value pairs = FloatMath(b_, GLSLstd450RoundEven, {b_.Binary(Op::kFMul, given, Float(b_, 0.5))});
  Value mirrored =
      reader::Magnitude(b_, b_.Binary(Op::kFSub, given, b_.Binary(Op::kFAdd, pairs, pairs)));
  Value folded = b_.Select(Has(Addressing::kRepeat), repeated,
                           b_.Select(Has(Addressing::kMirroredRepeat), mirrored, given));
  Value scaled = b_.Binary(Op::kFMul, folded, b_.Emit(Op::kSToF, 32, {image_.Extent(axis)}));
  return Limit(b_, b_.Select(Has(Sampler::kNormalizedBit), scaled, given));
}

Position::Tap Position::Address(uint32_t coordinate, Value index) const {
  Value extent = image_.Extent(coordinate);
  Value is_inside = b_.ULt(index, extent);
  Value is_before = b_.SLt(index, 0);
  Value is_border = b_.Bool(false);
  if (coordinate < image_.type().axes()) {
    is_border = b_.And(Has(Addressing::kClamp), b_.Not(is_inside));
    // A repeating position strays by one texel at most, which is the one at the other edge.
    is_before = b_.Xor(is_before, Has(Addressing::kRepeat));
  }
  return {b_.Select(is_inside, index, b_.Select(is_before, b_.U32(0), b_.Sub(extent, 1))),
          is_border};
}

}  // namespace clprintf2vk::images

#include "translator/readable/readable_floats.h"

#include "translator/format/digits.h"

namespace clprintf2vk {
namespace {

using spirv::CodeValue;

constexpr uint32_t kSignBit = 0x80000000;
constexpr uint32_t kFloatInfinity = 0x7F800000;
constexpr uint32_t kFloatQuietNan = 0x7FC00000;
constexpr uint32_t kDoubleBias = 1023;
constexpr uint32_t kFloatBias = 127;
constexpr uint32_t kHalfBias = 15;

/// The fields in a double's high word.
struct HighWord {
  explicit HighWord(CodeValue high)
      : sign(high & kSignBit),
        biased(high >> 20 & 0x7FF),
        fraction(high & 0xFFFFF),
        is_subnormal(biased.Equals(0)),
        significand(is_subnormal.Select(0, 1 << 20) | fraction),
        exponent(is_subnormal.Select(high.Like(1), biased)) {}

  CodeValue sign;
  CodeValue biased;
  CodeValue fraction;
  CodeValue is_subnormal;
  CodeValue significand;
  CodeValue exponent;  ///< Biased, and 1 for a subnormal.
};

/// The high half of a product whose factors are both below 2^62.
CodeValue MultiplyHigh(CodeValue a, CodeValue b) {
  const CodeValue a_low = a & 0xFFFFFFFF;
  const CodeValue b_low = b & 0xFFFFFFFF;
  const CodeValue a_high = a >> 32;
  const CodeValue b_high = b >> 32;
  CodeValue middle = a_low * b_low >> 32;
  middle = a_high * b_low + middle;
  middle = (a_low * b_high + middle) >> 32;
  return a_high * b_high + middle;
}

}  // namespace

spirv::Id DefineWidenHalf(spirv::Editor& module, spirv::Words& out) {
  spirv::Code code(module);
  const CodeValue half = code.AddParameter();
  const CodeValue magnitude = half & 0x7FFF;
  const CodeValue shifted = magnitude << 13;
  const CodeValue subnormal = code.ToFloatBits(magnitude, 0x1p-24F);
  const CodeValue normal = shifted + ((kFloatBias - kHalfBias) << 23);
  const CodeValue special = shifted | kFloatInfinity;
  CodeValue result = (magnitude < 0x7C00).Select(normal, special);
  result = (magnitude < 0x400).Select(subnormal, result);
  return code.Finish({(half & 0x8000) << 16 | result}, out);
}

spirv::Id DefineNarrowDouble(spirv::Editor& module, spirv::Words& out) {
  spirv::Code code(module);
  const CodeValue low = code.AddParameter();
  const HighWord high(code.AddParameter());
  const CodeValue has_no_fraction = (high.fraction | low).Equals(0);
  const CodeValue is_zero = high.is_subnormal & has_no_fraction;
  const CodeValue is_special = high.biased.Equals(0x7FF);

  const CodeValue float_biased = high.biased - (kDoubleBias - kFloatBias);
  CodeValue rounded = ((low >> 28) + 1) >> 1;
  rounded = (high.fraction << 3) + rounded;
  rounded = (float_biased << 23) + rounded;
  CodeValue is_normal = float_biased - 1 < 254;
  is_normal = (rounded < kFloatInfinity) & is_normal;

  const CodeValue upper = code.ToFloatBits(high.significand, 0x1p-20F);
  const CodeValue lower = code.ToFloatBits(low, 0x1p-52F);
  const spirv::Id sum =
      code.Value(spv::Op::OpFAdd, module.FloatType(), {code.AsFloat(upper), code.AsFloat(lower)});
  CodeValue result{&code, code.Value(spv::Op::OpBitcast, code.Type(32), {sum})};
  result = is_special.Select(has_no_fraction.Select(kFloatInfinity, kFloatQuietNan), result);
  result = is_normal.Select(rounded, result);

  const CodeValue is_simple = is_zero | is_special;
  const CodeValue in_range = is_normal | is_simple;
  const CodeValue is_exact = ((low << 3).Equals(0) & is_normal) | is_simple;
  const CodeValue zero = code.Number(0);
  const CodeValue exponent = in_range.Select(zero, high.exponent - kDoubleBias);
  CodeValue forms = in_range.Select(kNearestFloat | kFloatAndExponent, kFloatAndExponent);
  forms = is_exact.Select(code.Number((1 << kDoubleForms) - 1), forms);
  return code.Finish({result | high.sign, exponent, forms}, out);
}

spirv::Id DefineSplitDouble(spirv::Editor& module, spirv::Words& out) {
  spirv::Code code(module);
  const CodeValue low = code.AddParameter();
  const HighWord high(code.AddParameter());
  const CodeValue precision = code.AddParameter();
  const CodeValue power_low = code.AddParameter();
  const CodeValue power = code.Join(power_low, code.AddParameter());

  // The value is significand / 2^shift, with a shift of at least 29 wherever the result is used.
  const CodeValue significand = code.Join(low, high.significand);
  const CodeValue shift = code.Number(kDoubleBias + 52) - high.exponent;
  const CodeValue short_shift = shift.Min(63);
  const CodeValue whole = significand >> short_shift;
  const CodeValue fraction = significand - (whole << short_shift);

  // Twice the digits is fraction * 5^precision / 2^drop. The power is odd, so the product has low
  // bits to lose exactly if the fraction has.
  const CodeValue drop = shift - precision - 1;
  const CodeValue product_high = MultiplyHigh(fraction, power);
  const CodeValue from_high = product_high >> (drop - 64).Min(63);
  const CodeValue from_low = fraction * power >> drop;
  const CodeValue from_both = product_high << (code.Number(64) - drop) | from_low;
  const CodeValue twice = (drop < 64).Select(from_both, from_high);
  const CodeValue one = code.Number(1, 64);
  const CodeValue sticky = (((one << drop.Min(63)) - 1) & fraction).IsNonZero().Resize(64);
  const CodeValue truncated = twice >> 1;
  const CodeValue last = precision.Equals(0).Select(whole, truncated);
  const CodeValue rounded = ((last | sticky) & twice & one) + truncated;

  const CodeValue carried = rounded.Equals(power << precision);
  const CodeValue digits = carried.Select(code.Number(0, 64), rounded);
  const CodeValue upper = digits / kPowersOfTen[kFractionGroupDigits];
  const CodeValue lower = digits - upper * kPowersOfTen[kFractionGroupDigits];
  const CodeValue whole_bits = code.ToFloatBits((carried.Resize(64) + whole).Resize(32));
  return code.Finish({whole_bits | high.sign, upper.Resize(32), lower.Resize(32),
                      (high.biased < kDoubleBias + 24).Select(kSplitAtPoint, 0)},
                     out);
}

}  // namespace clprintf2vk

#include "translator/readable/show_double.h"

#include <algorithm>

#include "translator/format/digits.h"
#include "translator/readable/double_digits.h"
#include "translator/readable/value_text.h"

// Each way of showing a double has a float at its core, which prints the digits next to the point,
// or else `inf` or `nan`. All that stands around the core can vanish.

namespace clprintf2vk {
namespace {

using spirv::CodeValue;

constexpr uint32_t kSignBit = 0x80000000;
constexpr uint32_t kFloatInfinity = 0x7F800000;
constexpr uint32_t kFloatQuietNan = 0x7FC00000;
constexpr uint32_t kFloatBias = 127;
constexpr uint32_t kFloatFractionBits = 23;
/// Any decimal of this many digits survives being made a float.
constexpr uint32_t kFloatDigits = 6;

uint32_t PrecisionOf(const Spelling& spelling) {
  return spelling.precision < 0 ? 6 : spelling.precision;
}

/// The magnitude as a float's bits.
struct NarrowedDouble {
  explicit NarrowedDouble(const DoubleFields& value) {
    const CodeValue biased = value.biased_exponent - (DoubleFields::kBias - kFloatBias);
    // The highest exponent is left out, so that rounding up cannot overflow.
    in_range = biased - 1 < 2 * kFloatBias - 1;
    truncated = biased << kFloatFractionBits;
    truncated = truncated | value.high_fraction << 3;
    truncated = truncated | value.low >> 29;
    lost_bits = (value.low << 3).IsNonZero();
    const CodeValue is_nan = (value.high_fraction | value.low).IsNonZero();
    non_finite = is_nan.Select(kFloatQuietNan, kFloatInfinity);
  }

  CodeValue in_range;  ///< Zero is not.
  CodeValue truncated;
  CodeValue lost_bits;
  CodeValue non_finite;
};

/// The magnitude, to a float's precision, as `bits` * 2^exponent.
struct NearestFloat {
  /// Outside float's range it is scaled to a 24-bit integer, which any precision shows in full.
  NearestFloat(const DoubleFields& value, const NormalDouble& normal) {
    const NarrowedDouble narrowed(value);
    const CodeValue is_scaled = value.is_finite & !(narrowed.in_range | value.is_zero);
    CodeValue biased = is_scaled.Select(kFloatFractionBits, normal.exponent);
    exponent = normal.exponent - biased;
    biased = biased + (kFloatBias - 1);  // The significand's highest bit adds the 1.
    bits = ((normal.low >> 28) + 1) >> 1;
    bits = bits + (normal.high << 3);
    bits = bits + (biased << kFloatFractionBits);
    bits = value.is_zero.Select(0, value.is_finite.Select(bits, narrowed.non_finite));
    is_approximate = is_scaled | (narrowed.lost_bits & value.is_finite);
  }

  CodeValue bits;
  CodeValue exponent;
  CodeValue is_approximate;
};

CodeValue WithSign(CodeValue float_bits, const DoubleFields& value) {
  return float_bits | (value.high & kSignBit);
}

LayerText ShowSigned(CodeValue value) {
  return LayerText().Add({.format = "%.0d", .max_bytes = 5}, value);
}

LayerText ShowPowerOfTwo(CodeValue exponent) {
  ValueText times;
  times.AddIf(exponent.IsNonZero(), "*2^");
  return LayerText(times.shown()).Add(ShowSigned(exponent));
}

LayerText ShowNearestFloat(const Spelling& spelling, const DoubleFields& value) {
  const NearestFloat nearest(value, NormalDouble::Normalize(value));
  ValueText mark;
  mark.AddIf(nearest.is_approximate, "~");
  const LayerText digits = Convert(spelling, WithSign(nearest.bits, value));
  return LayerText(mark.shown()).Add(digits).Add(ShowPowerOfTwo(nearest.exponent));
}

/// A float that prints as the group's digits, with the point after the first. Floats below 16 lie
/// 2^-20 apart, which is just enough for six more, so the rounding is done in integers.
CodeValue UnitFloat(const DigitGroup& group) {
  spirv::Code& code = *group.value.code;
  if (group.digits <= kFloatDigits) {
    return code.ToFloatBits(group.value, 1.0F / static_cast<float>(kPowersOfTen[group.digits - 1]));
  }
  const CodeValue scale = code.Number((uint64_t{1} << 51) / kPowersOfTen[kFirstFractionDigits] + 1);
  const CodeValue scaled = (group.value << 8).MultiplyWide(scale).high;
  return code.ToFloatBits((scaled + 64) >> 7, 0x1p-20F);
}

/// `digits` are those after the point. The point alone comes with the `#` flag.
void AddCore(ValueText& text, const Spelling& spelling, const DoubleFields& value, CodeValue bits,
             uint32_t digits) {
  const Spelling core{.letter = spelling.IsUpperCase() ? 'F' : 'f',
                      .alternate = spelling.alternate && digits == 0,
                      .precision = static_cast<int32_t>(digits)};
  const uint32_t length = 1 + (digits > 0 || core.alternate) + digits;
  text.Add(Convert(core, bits), [=] { return value.is_finite.Select(length, 3); });
}

/// The core holds the first group, and the others follow if the value is finite.
void AddGroups(ValueText& text, const Spelling& spelling, const DoubleFields& value, CodeValue core,
               std::span<const DigitGroup> groups) {
  AddCore(text, spelling, value, core, groups[0].digits - 1);
  for (const DigitGroup& group : groups.subspan(1)) {
    text.AddGroup(group.value, value.is_finite.Select(group.digits, 0), group.digits);
  }
}

CodeValue FiniteOrNot(const DoubleFields& value, CodeValue finite) {
  return value.is_finite.Select(finite, NarrowedDouble(value).non_finite);
}

LayerText ShowFixed(const Spelling& spelling, const DoubleFields& value) {
  const FixedDigits digits(value, PrecisionOf(spelling));
  const CodeValue in_range = digits.in_range;
  const NearestFloat nearest(value, NormalDouble::AssumeNormal(value));
  // The length of a large float's text is not known, so it cannot be padded exactly.
  const CodeValue is_marked =
      (spelling.width > 0 ? value.is_finite : nearest.is_approximate) & !in_range;

  ValueText sign;
  sign.AddCharacter(is_marked.Select('~', SignCharacter(spelling, value.is_negative)));
  const CodeValue large = is_marked.Select(WithSign(nearest.bits, value), nearest.bits);
  ValueText text;
  text.AddDigits(digits.highest, 9);
  const CodeValue middle_digits = CountDigits(digits.middle, kGroupDigits);
  text.AddGroup(digits.middle, digits.highest.IsNonZero().Select(kGroupDigits, middle_digits),
                kGroupDigits);
  AddGroups(text, spelling, value, in_range.Select(UnitFloat(digits.groups[0]), large),
            digits.groups);
  const CodeValue exponent = is_marked.Select(nearest.exponent, 0);
  text.Add(ShowPowerOfTwo(exponent), [=] { return is_marked.Select(kMaxLayerField, 0); });
  return text.Pad(spelling, sign, value.is_finite);
}

void AddExponent(ValueText& text, const Spelling& spelling, CodeValue is_shown,
                 CodeValue exponent) {
  const CodeValue is_negative = exponent >= kSignBit;
  text.AddIf(is_shown & is_negative, spelling.IsUpperCase() ? "E-" : "e-");
  text.AddIf(is_shown & !is_negative, spelling.IsUpperCase() ? "E+" : "e+");
  const CodeValue magnitude = is_shown.Select(is_negative.Select(-exponent, exponent), 0);
  const CodeValue zeros = is_shown.Select(2, 0);
  text.AddRepeated('0', zeros.Excess(CountDigits(magnitude, 2)), 2);
  text.AddDigits(magnitude, 3);
}

LayerText ShowScientific(const Spelling& spelling, const DoubleFields& value,
                         SharedFunctions& functions) {
  const SignificantDigits digits(value, PrecisionOf(spelling) + 1, functions);
  ValueText text;
  AddGroups(text, spelling, value, FiniteOrNot(value, UnitFloat(digits.groups[0])), digits.groups);
  AddExponent(text, spelling, value.is_finite, digits.exponent);
  return text.Pad(spelling, SignText(spelling, value.is_negative), value.is_finite);
}

/// For a few digits, the float on the side to which the double rounds prints the same.
LayerText ShowShortGeneral(const Spelling& spelling, const DoubleFields& value,
                           const SignificantDigits& digits) {
  const NarrowedDouble narrowed(value);
  const CodeValue neighbour =
      narrowed.truncated + (digits.rounded_up & narrowed.lost_bits).Resize(32);
  const CodeValue leading =
      value.is_finite.Select(UnitFloat(digits.groups[0]), narrowed.non_finite);
  LayerText text = Convert(spelling, WithSign(narrowed.in_range.Select(neighbour, leading), value));

  // An exponent outside float's range has two digits or more.
  const CodeValue exponent = narrowed.in_range.Select(0, digits.exponent);
  ValueText suffix;
  suffix.AddIf(exponent - 1 < kSignBit - 1, spelling.IsUpperCase() ? "E+" : "e+");
  suffix.AddDigits((exponent >= kSignBit).Select(0xE, 0), 1, spelling.IsUpperCase() ? 'X' : 'x');
  return text.Add(suffix.shown()).Add(ShowSigned(exponent));
}

/// For an exponent below 8.
CodeValue PowerOfTen(CodeValue exponent) {
  CodeValue power = (exponent & 1).IsNonZero().Select(10, 1);
  power = (exponent & 2).IsNonZero().Select(power * 100, power);
  return (exponent & 4).IsNonZero().Select(power * 10000, power);
}

/// How many digits are left without trailing zeros.
CodeValue CountSignificant(std::span<const DigitGroup> groups) {
  CodeValue count = groups[0].value.Like(0);
  uint32_t end = 0;
  for (const DigitGroup& group : groups) {
    end += group.digits;
    CodeValue rest = group.value;
    CodeValue kept = rest.Like(end);
    for (uint32_t zeros = 4; zeros > 0; zeros /= 2) {
      if (zeros >= group.digits) continue;
      const CodeValue quotient = rest / kPowersOfTen[zeros];
      const CodeValue divides = (quotient * kPowersOfTen[zeros]).Equals(rest);
      rest = divides.Select(quotient, rest);
      kept = divides.Select(kept - zeros, kept);
    }
    count = group.value.IsNonZero().Select(kept, count);
  }
  return count;
}

/// Adds the digits from position `begin` up to `end`, if there are any.
void AddSlice(ValueText& text, std::span<const DigitGroup> groups, CodeValue begin, CodeValue end) {
  uint32_t start = 0;
  for (const DigitGroup& group : groups) {
    const CodeValue to = end.Excess(start).Min(group.digits);
    const CodeValue count = to.Excess(begin.Excess(start));
    const CodeValue head = group.value / PowerOfTen(to.Like(group.digits) - to);
    text.AddGroup(head % PowerOfTen(count), count, group.digits);
    start += group.digits;
  }
}

LayerText ShowGeneral(const Spelling& spelling, const DoubleFields& value,
                      SharedFunctions& functions) {
  const uint32_t count = std::max(PrecisionOf(spelling), 1U);
  const SignificantDigits digits(value, count, functions);
  if (count <= kFloatDigits && spelling.width == 0)
    return ShowShortGeneral(spelling, value, digits);

  const CodeValue is_small = digits.exponent >= static_cast<uint32_t>(-4);  // As 0.000123 is.
  const CodeValue is_whole = digits.exponent < count;
  CodeValue point = is_small.Select(0, 1);  // How many of the digits come before it.
  point = is_whole.Select(digits.exponent + 1, point);
  CodeValue end;
  if (spelling.alternate) {
    // glibc drops the zeros where only the rounding makes it use an exponent.
    const CodeValue drops_zeros = digits.exponent.Equals(count) & digits.overflowed;
    end = value.is_finite.Select(drops_zeros.Select(1, count), 0);
  } else {
    end = CountSignificant(digits.groups);
  }

  ValueText text;
  const DigitGroup& first = digits.groups[0];
  const CodeValue leading = is_small.Select(0, first.value / kPowersOfTen[first.digits - 1]);
  AddCore(text, {.letter = spelling.letter}, value, FiniteOrNot(value, UnitFloat({leading, 1})), 0);
  if (count > 1) AddSlice(text, digits.groups, point.Like(1), point);
  text.AddIf(spelling.alternate ? value.is_finite : point < end, ".");
  text.AddRepeated('0', is_small.Select(-digits.exponent - 1, 0), 3);
  AddSlice(text, digits.groups, point, end);
  AddExponent(text, spelling, !(is_small | is_whole), digits.exponent);
  return text.Pad(spelling, SignText(spelling, value.is_negative), value.is_finite);
}

bool HasExactDigits(const Spelling& spelling) {
  return spelling.LowerCaseLetter() != 'a' && spelling.precision <= kMaxExactPrecision;
}

}  // namespace

LayerText ShowDouble(const Spelling& spelling, CodeValue low, CodeValue high,
                     SharedFunctions& functions) {
  const DoubleFields value(low, high);
  if (!HasExactDigits(spelling)) return ShowNearestFloat(spelling, value);
  switch (spelling.LowerCaseLetter()) {
    case 'f': return ShowFixed(spelling, value);
    case 'e': return ShowScientific(spelling, value, functions);
    default: return ShowGeneral(spelling, value, functions);
  }
}

std::string_view DoubleShortfall(const Spelling& spelling) {
  if (!HasExactDigits(spelling)) return "a double may be shown as the nearest float, after a ~";
  if (spelling.LowerCaseLetter() != 'f') return {};
  static_assert(kFixedRangeBits == 56);
  return "a double of 2^56 or more may be shown as the nearest float, after a ~";
}

LayerText ShowDoublePlainly(CodeValue low, CodeValue high, SharedFunctions& functions) {
  const DoubleFields value(low, high);
  const SignificantDigits digits(value, kGroupDigits, functions);
  const CodeValue core = WithSign(FiniteOrNot(value, UnitFloat(digits.groups[0])), value);
  return LayerText("~")
      .Add(Convert({.letter = 'f'}, core))
      .Add("e")
      .Add(Convert({}, digits.exponent));
}

}  // namespace clprintf2vk

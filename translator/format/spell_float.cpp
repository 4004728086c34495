#include "translator/format/spell_float.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstring>
#include <optional>

#include "translator/format/digits.h"
#include "translator/format/spell.h"

// The usual values and precisions are scaled and rounded exactly in 128-bit integers, which is
// several times quicker than std::to_chars. That takes all the others.

namespace clprintf2vk {
namespace {

using Uint128 = unsigned __int128;

constexpr int kFractionBits = 52;
constexpr int kDefaultPrecision = 6;

/// significand * 2^exponent
struct Binary {
  uint64_t significand = 0;
  int exponent = 0;
};

Binary Decompose(double value) {
  const auto bits = std::bit_cast<uint64_t>(value);
  const auto biased = static_cast<int>(bits >> kFractionBits);
  const uint64_t hidden = uint64_t{1} << kFractionBits;
  return {(bits & (hidden - 1)) | (biased != 0 ? hidden : 0), std::max(biased, 1) - 1075};
}

/// A whole number, and what was cut from it.
struct Truncated {
  uint64_t whole = 0;
  bool half = false;    ///< At least a half was cut.
  bool sticky = false;  ///< What was cut is neither zero nor exactly a half.

  bool RoundsUp(bool is_odd) const { return half & (sticky | is_odd); }
  uint64_t Rounded() const { return whole + RoundsUp(whole & 1); }
  Truncated DropDigit() const {
    const uint64_t digit = whole % 10;
    return {whole / 10, digit >= 5, half || sticky || digit % 5 != 0};
  }
};

/// `value` / 2^shift, for a positive shift, a value below 2^127 and a quotient that fits.
Truncated ShiftRight(Uint128 value, int shift) {
  if (shift >= 128) return {0, false, value != 0};
  if (shift < 64) {
    const uint64_t cut = static_cast<uint64_t>(value) << (64 - shift);
    return {static_cast<uint64_t>(value >> shift), cut >> 63 != 0, cut << 1 != 0};
  }
  const Uint128 cut = value << (128 - shift);
  return {static_cast<uint64_t>(value >> shift), cut >> 127 != 0, cut << 1 != 0};
}

/// `value` * 10^scale, which must be below 2^64, or no value if that needs wider arithmetic.
std::optional<Truncated> Scale(Binary value, int scale) {
  if (static_cast<size_t>(std::abs(scale)) >= kPowersOfFive.size()) return std::nullopt;
  const int shift = value.exponent + scale;
  if (scale >= 0) {
    const Uint128 product = Uint128{value.significand} * kPowersOfFive[scale];
    return shift >= 0 ? Truncated{static_cast<uint64_t>(product << shift)}
                      : ShiftRight(product, -shift);
  }
  if (std::abs(shift) >= 64) return std::nullopt;
  const Uint128 dividend = Uint128{value.significand} << std::max(shift, 0);
  const Uint128 divisor = Uint128{kPowersOfFive[-scale]} << std::max(-shift, 0);
  const auto whole = static_cast<uint64_t>(dividend / divisor);
  const Uint128 twice_rest = 2 * (dividend - whole * divisor);
  return Truncated{whole, twice_rest >= divisor, twice_rest != 0 && twice_rest != divisor};
}

char* ToChars(char* out, double value, std::chars_format format, int precision) {
  return std::to_chars(out, out + kMaxNumberBytes + precision, value, format, precision).ptr;
}

char* SpellFixed(char* out, double value, int precision, bool keep_point) {
  if (value >= 0x1p52 || static_cast<size_t>(precision) >= kPowersOfTen.size()) {
    out = ToChars(out, value, std::chars_format::fixed, precision);
  } else {
    const Binary binary = Decompose(value);
    const int shift = -binary.exponent;
    uint64_t whole = shift < 64 ? binary.significand >> shift : 0;
    const uint64_t fraction = binary.significand - (shift < 64 ? whole << shift : 0);
    const Truncated scaled = ShiftRight(Uint128{fraction} * kPowersOfTen[precision], shift);
    uint64_t digits = scaled.whole + scaled.RoundsUp((precision > 0 ? scaled.whole : whole) & 1);
    if (digits == kPowersOfTen[precision]) {
      digits = 0;
      ++whole;
    }
    out = WriteDecimal(out, whole);
    if (precision > 0) {
      *out++ = '.';
      out = WriteDigits(out, digits, precision);
    }
  }
  if (precision == 0 && keep_point) *out++ = '.';
  return out;
}

/// Writes `count` significant digits at out + 1, and returns the first one's power of ten.
int WriteSignificantDigits(char* out, double value, int count) {
  if (value == 0) {
    std::fill_n(out + 1, count, '0');
    return 0;
  }
  if (static_cast<size_t>(count) + 1 < kPowersOfTen.size()) {
    const Binary binary = Decompose(value);
    // 78913 / 2^18 is log10(2), so this is the true exponent or one less.
    int exponent = (binary.exponent + kFractionBits) * 78913 >> 18;
    if (std::optional<Truncated> scaled = Scale(binary, count - 1 - exponent)) {
      if (scaled->whole >= kPowersOfTen[count]) {
        scaled = scaled->DropDigit();
        ++exponent;
      }
      const uint64_t digits = scaled->Rounded();
      const bool carried = digits == kPowersOfTen[count];
      WriteDigits(out + 1, carried ? kPowersOfTen[count - 1] : digits, count);
      return exponent + carried;
    }
  }
  const char* end = ToChars(out, value, std::chars_format::scientific, count - 1);
  const char* sign = out + (count > 1 ? count + 2 : 2);
  int exponent = 0;
  std::from_chars(sign + 1, end, exponent);
  if (*sign == '-') exponent = -exponent;
  out[1] = out[0];
  return exponent;
}

char* WriteExponent(char* out, char letter, int exponent, bool two_digits) {
  *out++ = letter;
  *out++ = exponent < 0 ? '-' : '+';
  const int magnitude = std::abs(exponent);
  if (two_digits && magnitude < 100) {
    *out++ = static_cast<char>('0' + magnitude / 10);
    *out++ = static_cast<char>('0' + magnitude % 10);
    return out;
  }
  return WriteDecimal(out, magnitude);
}

/// Makes the `count` digits at out + 1 a number with a point after the first `whole` of them.
char* PlacePoint(char* out, int count, int whole, bool keep_point) {
  for (int i = 0; i < whole; ++i) out[i] = out[i + 1];
  out[whole] = '.';
  return out + (count > whole ? count + 1 : whole + keep_point);
}

char* SpellScientific(char* out, double value, int precision, bool keep_point) {
  const int exponent = WriteSignificantDigits(out, value, precision + 1);
  return WriteExponent(PlacePoint(out, precision + 1, 1, keep_point), 'e', exponent, true);
}

char* SpellGeneral(char* out, double value, int precision, bool keep_zeros) {
  const int exponent = WriteSignificantDigits(out, value, precision);
  int count = precision;
  while (!keep_zeros && count > 1 && out[count] == '0') --count;
  if (exponent < -4 || exponent >= precision) {
    // glibc keeps no zeros when only rounding took the value out of the fixed style's range.
    if (exponent == precision && precision < 16 &&
        value < static_cast<double>(kPowersOfTen[precision])) {
      count = 1;
    }
    return WriteExponent(PlacePoint(out, count, 1, keep_zeros), 'e', exponent, true);
  }
  if (exponent >= 0) return PlacePoint(out, count, exponent + 1, keep_zeros);
  const int lead = 1 - exponent;
  std::memmove(out + lead, out + 1, count);
  std::copy_n("0.000", lead, out);
  return out + lead + count;
}

/// As in glibc, a subnormal leads with 0, and rounding may carry into a leading 2.
char* SpellHexadecimal(char* out, double value, int precision, bool keep_point) {
  constexpr int kAllDigits = kFractionBits / 4;
  const Binary binary = Decompose(value);
  if (precision < 0) {
    precision = kAllDigits - std::min(std::countr_zero(binary.significand) / 4, kAllDigits);
  }
  const int count = std::min(precision, kAllDigits);
  const uint64_t digits = count < kAllDigits
                              ? ShiftRight(binary.significand, 4 * (kAllDigits - count)).Rounded()
                              : binary.significand;
  for (int i = 0; i <= count; ++i) out[1 + i] = kHexDigits[digits >> 4 * (count - i) & 15];
  std::fill_n(out + 2 + count, precision - count, '0');
  out = PlacePoint(out, precision + 1, 1, keep_point);
  return WriteExponent(out, 'p', value == 0 ? 0 : binary.exponent + kFractionBits, false);
}

}  // namespace

char* SpellMagnitude(char* out, const Spelling& spelling, double value) {
  const int precision = spelling.precision < 0 ? kDefaultPrecision : spelling.precision;
  switch (spelling.LowerCaseLetter()) {
    case 'f': return SpellFixed(out, value, precision, spelling.alternate);
    case 'e': return SpellScientific(out, value, precision, spelling.alternate);
    case 'g': return SpellGeneral(out, value, std::max(precision, 1), spelling.alternate);
    default: return SpellHexadecimal(out, value, spelling.precision, spelling.alternate);
  }
}

}  // namespace clprintf2vk

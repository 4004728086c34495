#pragma once

#include <cstdint>
#include <limits>
#include <random>
#include <vector>

namespace clprintf2vk::maths {

/// The precision of the reference values.
using Exact = long double;
static_assert(std::numeric_limits<Exact>::digits >= 64, "the reference must be finer than double");

inline constexpr Exact kInfinity = std::numeric_limits<Exact>::infinity();
inline constexpr Exact kNan = std::numeric_limits<Exact>::quiet_NaN();

/// One scalar of any type, zero-extended.
using Bits = uint64_t;
using Column = std::vector<Bits>;
using Random = std::mt19937_64;

enum class Rounding { kNearestEven, kTowardZero, kTowardPositive, kTowardNegative };

struct RoundingMode {
  Rounding rounding;
  const char* name;  ///< In SPIR-V assembly.
};

inline constexpr RoundingMode kRoundingModes[] = {{Rounding::kNearestEven, "RTE"},
                                                  {Rounding::kTowardZero, "RTZ"},
                                                  {Rounding::kTowardPositive, "RTP"},
                                                  {Rounding::kTowardNegative, "RTN"}};

Exact RoundToInteger(Exact value, Rounding rounding);

/// An IEEE 754 binary format. It works on values and not on bit fields, to share no method with
/// the device library.
struct FloatFormat {
  const char* name;
  int width;
  int precision;
  int max_exponent;

  Exact Decode(Bits bits) const;
  Bits Encode(Exact value, Rounding rounding = Rounding::kNearestEven) const;
  Exact Round(Exact value) const { return Decode(Encode(value)); }
  /// The spacing of the format's numbers at `value`.
  Exact Ulp(Exact value) const;
  Exact SmallestNormal() const;
  Exact Largest() const;
  bool IsSubnormal(Exact value) const;
  /// Whether the two are the same number, or both NaN.
  bool Same(Bits a, Bits b) const;
  /// Zeros, infinities, NaN, the ends of each range and small numbers, with both signs.
  Column SpecialValues() const;
};

inline constexpr FloatFormat kHalf{"half", 16, 11, 15};
inline constexpr FloatFormat kFloat{"float", 32, 24, 127};
inline constexpr FloatFormat kDouble{"double", 64, 53, 1023};
inline constexpr FloatFormat kFloatFormats[] = {kHalf, kFloat, kDouble};
inline constexpr int kIntegerWidths[] = {8, 16, 32, 64};

constexpr Bits Mask(int width) { return ~Bits{0} >> (64 - width); }

constexpr int64_t SignExtend(Bits bits, int width) {
  return static_cast<int64_t>(bits << (64 - width)) >> (64 - width);
}

/// Zero, one, and the neighbours of the signed and unsigned limits.
Column SpecialIntegers(int width);

/// Of any length and either sign, often with a long run of equal bits.
Bits RandomInteger(int width, Random& random);

Exact Uniform(Exact low, Exact high, Random& random);

/// Numbers of the format `from` on, between and just beside those of the format `to`, with the
/// special values of both. Their count is a multiple of 48, to fill vectors of any size.
Column ConversionSamples(const FloatFormat& from, const FloatFormat& to);

/// Columns whose rows are every way to take one value from each list.
std::vector<Column> Combinations(const std::vector<Column>& lists);

}  // namespace clprintf2vk::maths

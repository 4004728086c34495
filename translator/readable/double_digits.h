#pragma once

#include <cstdint>
#include <vector>

#include "translator/readable/shared_functions.h"

// A double's decimal digits, rounded as printf rounds them. The code has no loop and no branch, and
// uses only 32-bit integers, so it needs no feature of the device.

namespace clprintf2vk {

/// The largest precision for which digits are worked out.
inline constexpr int32_t kMaxExactPrecision = 40;

/// FixedDigits takes magnitudes below two to this power.
inline constexpr uint32_t kFixedRangeBits = 56;

/// The most fraction digits that the first group holds.
inline constexpr uint32_t kFirstFractionDigits = 6;

struct DoubleFields {
  DoubleFields(spirv::CodeValue low_word, spirv::CodeValue high_word);

  static constexpr uint32_t kBias = 1023;

  spirv::CodeValue low;
  spirv::CodeValue high;
  spirv::CodeValue is_negative;
  spirv::CodeValue biased_exponent;
  spirv::CodeValue high_fraction;
  spirv::CodeValue is_finite;
  spirv::CodeValue is_zero;
};

/// A magnitude that is not zero, as (high:low) * 2^(exponent - 52) with bit 52 the highest.
struct NormalDouble {
  static NormalDouble Normalize(const DoubleFields& value);
  /// Shorter, and wrong for subnormals.
  static NormalDouble AssumeNormal(const DoubleFields& value);

  spirv::CodeValue low;
  spirv::CodeValue high;
  spirv::CodeValue exponent;  ///< Signed.
};

struct DigitGroup {
  spirv::CodeValue value;
  uint32_t digits = 0;
};

/// As `%f` has them. Magnitudes beyond the range, infinity and NaN give zeros.
struct FixedDigits {
  FixedDigits(const DoubleFields& value, uint32_t precision);

  spirv::CodeValue in_range;
  spirv::CodeValue highest;        ///< Up to nine digits.
  spirv::CodeValue middle;         ///< The next kGroupDigits.
  std::vector<DigitGroup> groups;  ///< The last digit before the point, and the fraction.
};

/// As `%e` has them. Zero, infinity and NaN give zeros.
struct SignificantDigits {
  SignificantDigits(const DoubleFields& value, uint32_t count, SharedFunctions& functions);

  std::vector<DigitGroup> groups;
  spirv::CodeValue exponent;  ///< Signed: the power of ten of the first digit.
  spirv::CodeValue rounded_up;
  spirv::CodeValue overflowed;  ///< The rounding raised the exponent.
};

}  // namespace clprintf2vk

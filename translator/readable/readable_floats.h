#pragma once

#include "translator/spirv/code.h"

// The body of each function that turns a half or a double into what every layer can read. None of
// them needs Float16 or Float64. Each appends its function to `out` and returns its id.

namespace clprintf2vk {

/// A bit for each way of showing a double, from best to worst. All suit a double that a float
/// holds.
enum DoubleForm : uint32_t {
  kSplitAtPoint = 1,  ///< `%f` as a whole part and a fraction's digits. Exact.
  kAsFloat = 2,       ///< Exact.
  kNearestFloat = 4,
  kFloatAndExponent = 8,  ///< Suits any double.
};
inline constexpr uint32_t kDoubleForms = 4;

/// The digits of a split double's fraction come in two groups of this many.
inline constexpr int32_t kFractionGroupDigits = 9;

/// (half) gives the float's bits.
spirv::Id DefineWidenHalf(spirv::Editor& module, spirv::Words& out);

/// (low, high) gives a float's bits, the power of two that scales it, and the forms that suit.
spirv::Id DefineNarrowDouble(spirv::Editor& module, spirv::Words& out);

/// (low, high, precision, low and high of 5^precision) rounds as `%f` does. It gives the bits of
/// the signed whole part as a float, the fraction's upper and lower digits, and kSplitAtPoint if
/// the whole part fits a float exactly. Needs Int64.
spirv::Id DefineSplitDouble(spirv::Editor& module, spirv::Words& out);

}  // namespace clprintf2vk

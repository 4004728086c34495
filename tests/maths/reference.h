#pragma once

#include <array>
#include <optional>
#include <span>
#include <string_view>

#include "tests/maths/numbers.h"

namespace clprintf2vk::maths {

struct Operands {
  FloatFormat format;
  Exact x = 0;
  Exact y = 0;
  Exact z = 0;
};

struct Expected {
  /// No value where OpenCL leaves the result undefined.
  std::optional<Exact> value;
  /// What the function stores through its pointer.
  std::optional<Exact> stored{};
  /// Where the limit is an absolute one: errors count in ulp of this if the result is smaller, and
  /// a zero may have either sign.
  Exact scale = 0;
};

/// A limit that stands for "the reference, rounded to nearest even".
inline constexpr double kCorrectlyRounded = 0.5;

/// A scalar floating-point function, as the OpenCL specifications define it.
struct MathFunction {
  /// An OpenCL.std instruction, or a core one if it starts with "Op".
  std::string_view name;
  /// A letter for each operand, `f` for a float and `i` for an int.
  std::string_view operands;
  /// Likewise for the result, and then for any stored value.
  std::string_view results;
  /// In ulp, for half, float and double. No value where the function does not exist.
  std::array<std::optional<double>, 3> limits;
  /// Half of the samples lie in [-range, range], where the function is neither flat nor infinite.
  Exact range;
  Expected (*reference)(const Operands&);

  std::optional<double> Limit(const FloatFormat& format) const { return limits[format.width / 32]; }
};

std::span<const MathFunction> MathFunctions();

}  // namespace clprintf2vk::maths

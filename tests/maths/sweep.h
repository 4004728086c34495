#pragma once

#include <cstddef>
#include <string>

#include "tests/maths/numbers.h"
#include "tests/maths/reference.h"

namespace clprintf2vk::maths {

struct SweepResult {
  /// The largest error in ulp. It is infinite for a wrong special value, sign or integer, and for
  /// any miss where the result must be exact or correctly rounded.
  double error = 0;
  std::string worst_case;
  size_t checked = 0;  ///< Samples with a defined result.
};

/// Runs the function on every combination of special values and on `samples` seeded random
/// operands, as vectors of `components`. A half function of one operand gets every half.
SweepResult Sweep(const MathFunction& function, const FloatFormat& format, size_t samples,
                  int components = 1, bool distrusts_device = false);

/// Whether OpenCL lets the device take a subnormal of this format for zero, and it does.
bool FlushesSubnormals(const FloatFormat& format);

}  // namespace clprintf2vk::maths

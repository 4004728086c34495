#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "tools/arguments/array.h"

namespace clprintf2vk {

/// A value passes if it is within `absolute + relative * |expected|` of the expected one.
struct Tolerance {
  double absolute = 0;
  double relative = 0;
};

/// Reads "1e-6", "rel:1e-5" or "1e-6,rel:1e-5". Throws UsageError.
Tolerance ParseTolerance(std::string_view text);

/// The values that the data file expects of `buffer`, in its type. Throws Error if the file has
/// another size or shape.
Array ParseExpected(const std::string& path, std::string bytes, const Array& buffer,
                    const WarningCallback& warn);

/// How many values differ, which come first and which is worst. No value if all pass. Any NaN
/// equals any other, and -0 equals 0.
std::optional<std::string> DescribeDifferences(const Array& actual, const Array& expected,
                                               const Tolerance& tolerance);

}  // namespace clprintf2vk

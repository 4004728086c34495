// Measures every floating-point function on the default device and prints a Markdown table.
//
//     ulp_table [SAMPLES]
//
// Exits 1 if a function is over its limit, and names the operands on standard error.

#include <fmt/core.h>

#include <cmath>
#include <cstdio>
#include <exception>
#include <string>

#include "clprintf2vk/run.h"
#include "tests/maths/sweep.h"

namespace clprintf2vk::maths {
namespace {

void PrintDevice() {
  for (const DeviceInfo& device : ListDevices()) {
    if (device.is_default) fmt::print("{}, {}\n", device.name, device.driver);
  }
  for (const FloatFormat& format : kFloatFormats) {
    fmt::print("{} subnormals: {}\n", format.name, FlushesSubnormals(format) ? "flushed" : "kept");
  }
}

std::string Cell(double error, double limit) {
  if (limit > kCorrectlyRounded)
    return fmt::format("{:.2f} ({})", std::ceil(error * 100) / 100, limit);
  if (error > 0) return "wrong";
  return limit == 0 ? "exact" : "rounded";
}

bool PrintTable(size_t samples) {
  bool within_limits = true;
  fmt::print("\n| Function | half | float | double |\n|---|---|---|---|\n");
  for (const MathFunction& function : MathFunctions()) {
    // The half_ and native_ forms exist for float alone.
    if (!function.Limit(kDouble)) continue;
    std::string row = fmt::format("| `{}` |", function.name);
    for (const FloatFormat& format : kFloatFormats) {
      const SweepResult result = Sweep(function, format, samples);
      const double limit = function.Limit(format).value();
      row += fmt::format(" {} |", Cell(result.error, limit));
      if (result.error <= limit) continue;
      within_limits = false;
      fmt::print(stderr, "{}\n", result.worst_case);
    }
    fmt::print("{}\n", row);
  }
  return within_limits;
}

}  // namespace
}  // namespace clprintf2vk::maths

int main(int argc, char** argv) try {
  const size_t samples = argc > 1 ? std::stoul(argv[1]) : 1'000'000;
  clprintf2vk::maths::PrintDevice();
  return clprintf2vk::maths::PrintTable(samples) ? 0 : 1;
} catch (const std::exception& error) {
  fmt::print(stderr, "ulp_table: {}\n", error.what());
  return 1;
}

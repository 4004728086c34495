#include <optional>

#include "clprintf2vk/fail.h"
#include "tests/maths/checks.h"
#include "tests/maths/elementwise.h"
#include "tests/maths/sweep.h"

namespace clprintf2vk::maths {
namespace {

void CheckAccuracy(const MathFunction& function) {
  constexpr size_t kSamples = 10'000;
  for (const FloatFormat& format : kFloatFormats) {
    const std::optional<double> limit = function.Limit(format);
    if (!limit) continue;
    // Vectors are lowered alike at every width, so one width stands for all.
    const SweepResult result = Sweep(function, format, kSamples, format.width == 16 ? 2 : 1);
    if (result.error > *limit)
      Fail(ErrorCode::kLimitExceeded, "{}: {} ulp, over {}", result.worst_case, result.error,
           *limit);
    if (result.checked < 100)
      Fail(ErrorCode::kSystem, "only {} {} samples were defined", result.checked, format.name);
  }
}

void CheckNan() {
  for (const FloatFormat& format : kFloatFormats) {
    const Type result{'f', format.width};
    const Elementwise kernel{{{'i', format.width}}, {result}, Apply("nan", result, 1)};
    const Column values = Evaluate(kernel, {SpecialIntegers(format.width)})[0];
    const Bits quiet_nan = format.Encode(kNan);
    for (const Bits bits : values) {
      if ((bits & quiet_nan) != quiet_nan)
        Fail(ErrorCode::kSystem, "{:#x} is not a quiet {} NaN", bits, format.name);
    }
  }
}

}  // namespace

void AddFloatChecks(Checks& checks) {
  for (const MathFunction& function : MathFunctions()) {
    checks[std::string(function.name)] = [&function] { CheckAccuracy(function); };
  }
  checks["nan"] = CheckNan;
}

}  // namespace clprintf2vk::maths

// Half arithmetic that is left to a device which promises to do it exactly.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include "clprintf2vk/translate.h"
#include "tests/maths/numbers.h"
#include "tests/support/kernels.h"

namespace clprintf2vk::maths {
namespace {

using Halves = std::vector<uint16_t>;

/// Lets lavapipe stand for such a device. It keeps subnormal halves without promising to.
Target ExactTarget() {
  Target target = test::SharedDevice().target();
  target.limits.preserves_subnormals.insert(16);
  return target;
}

Translation Translated(const std::string& parameters_and_body, const Target& target) {
  const std::string source =
      "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
      "#pragma OPENCL FP_CONTRACT OFF\n"
      "#define i get_global_id(0)\n"
      "kernel void k" +
      parameters_and_body;
  return Translate(test::OpenClModule(source), {.target = target});
}

bool UsesDeviceHalves(const Translation& translation) {
  return std::ranges::count(translation.reflection.kernels.at(0).features, "shaderFloat16") != 0;
}

void RunOnDeviceHalves(const std::string& parameters_and_body,
                       const std::vector<Argument>& arguments, size_t items) {
  const Translation translation = Translated(parameters_and_body, ExactTarget());
  ASSERT_TRUE(UsesDeviceHalves(translation));
  test::RunForText(translation.module, arguments, {.global = {items}});
}

/// Every half as `x`, beside random ones and then beside special ones.
void ExpectExact(const std::string& expression,
                 const std::function<Exact(Exact, Exact, Exact)>& reference) {
  constexpr size_t kHalves = 1 << 16;
  const Column special = kHalf.SpecialValues();
  Random random(16);
  Halves x, y, z, results(2 * kHalves);
  for (size_t i = 0; i < results.size(); ++i) {
    x.push_back(i);
    y.push_back(i < kHalves ? random() : special[random() % special.size()]);
    z.push_back(random());
  }
  RunOnDeviceHalves(
      fmt::format("(global half* xs, global half* ys, global half* zs, global half* results) {{ "
                  "half x = xs[i], y = ys[i], z = zs[i]; results[i] = {}; }}",
                  expression),
      {ByPointer(x), ByPointer(y), ByPointer(z), ByPointer(results)}, results.size());
  for (size_t i = 0; i < results.size(); ++i) {
    const Exact exact = reference(kHalf.Decode(x[i]), kHalf.Decode(y[i]), kHalf.Decode(z[i]));
    ASSERT_TRUE(kHalf.Same(results[i], kHalf.Encode(exact))) << fmt::format(
        "{} is {:#x} for {:#x}, {:#x}, {:#x}", expression, results[i], x[i], y[i], z[i]);
  }
}

class DeviceHalvesTest : public testing::Test {
  void SetUp() override {
    if (!test::SharedDevice().target().HasFeature("shaderFloat16")) GTEST_SKIP();
  }
};

TEST_F(DeviceHalvesTest, RoundsEachOperationOnce) {
  ExpectExact("x + y", [](Exact x, Exact y, Exact) { return x + y; });
  ExpectExact("x - y", [](Exact x, Exact y, Exact) { return x - y; });
  ExpectExact("x * y", [](Exact x, Exact y, Exact) { return x * y; });
  ExpectExact("x / y", [](Exact x, Exact y, Exact) { return x / y; });
  ExpectExact("x * y + z", [](Exact x, Exact y, Exact z) { return kHalf.Round(x * y) + z; });
  ExpectExact("x * 0.0h - y", [](Exact x, Exact y, Exact) { return x * 0 - y; });
  ExpectExact("fma(x, y, z) + 0.0h",
              [](Exact x, Exact y, Exact z) { return kHalf.Round(std::fma(x, y, z)) + 0; });
}

TEST_F(DeviceHalvesTest, LeavesFloatArithmeticInFloat) {
  ExpectExact("(float)x * y + z",
              [](Exact x, Exact y, Exact z) { return kFloat.Round(x * y + z); });
}

TEST_F(DeviceHalvesTest, RoundsBetweenHalfAndFloatArithmetic) {
  ExpectExact("(float)(x * y) * z",
              [](Exact x, Exact y, Exact z) { return kHalf.Round(x * y) * z; });
  ExpectExact("(x + y) / z", [](Exact x, Exact y, Exact z) { return kHalf.Round(x + y) / z; });
  ExpectExact("(half)((float)x * y + z) * x",
              [](Exact x, Exact y, Exact z) { return kHalf.Round(kFloat.Round(x * y + z)) * x; });
  ExpectExact("(half)(x * 1.1f) - x",
              [](Exact x, Exact, Exact) { return kHalf.Round(kFloat.Round(x * Exact{1.1F})) - x; });
}

TEST_F(DeviceHalvesTest, RoundsAFloatToHalfAndBack) {
  const Column samples = ConversionSamples(kFloat, kHalf);
  std::vector<uint32_t> floats(samples.begin(), samples.end());
  RunOnDeviceHalves("(global float* x) { x[i] = (half)x[i]; }", {ByPointer(floats)}, floats.size());
  for (size_t i = 0; i < samples.size(); ++i) {
    ASSERT_TRUE(kFloat.Same(floats[i], kFloat.Encode(kHalf.Round(kFloat.Decode(samples[i])))))
        << fmt::format("{:#x} became {:#x}", samples[i], floats[i]);
  }
}

TEST_F(DeviceHalvesTest, NeedsEveryPromise) {
  const std::function<void(Target&)> withdrawals[] = {
      [](Target& target) { target.is_portable = true; },
      [](Target& target) { target.missing_features.emplace("shaderFloat16"); },
      [](Target& target) { target.limits.preserves_subnormals.erase(16); },
      [](Target& target) { target.limits.preserves_signed_zero_inf_nan.erase(16); },
      [](Target& target) { target.limits.rounds_to_nearest.erase(16); }};
  for (const auto& withdraw : withdrawals) {
    Target target = ExactTarget();
    withdraw(target);
    EXPECT_FALSE(UsesDeviceHalves(
        Translated("(global half* x) { *x = mad(*x, *x, x[1] * x[2]); }", target)));
  }
}

}  // namespace
}  // namespace clprintf2vk::maths

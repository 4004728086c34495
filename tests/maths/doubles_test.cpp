// Double arithmetic, where Vulkan promises less than OpenCL. The host's own is the reference.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include "clprintf2vk/translate.h"
#include "tests/maths/distrust.h"
#include "tests/maths/numbers.h"
#include "tests/maths/sweep.h"
#include "tests/support/kernels.h"

namespace clprintf2vk::maths {
namespace {

using Doubles = std::vector<double>;

constexpr size_t kGroupSize = 64;

struct Formula {
  std::string text;  ///< In OpenCL C, of the doubles x and y.
  std::function<double(double, double)> reference;
};

// The text is compiled for the device, and the same tokens for the host.
#define FORMULA(...)                                                         \
  Formula {                                                                  \
    #__VA_ARGS__, []([[maybe_unused]] double x, [[maybe_unused]] double y) { \
      using namespace std;                                                   \
      return static_cast<double>(__VA_ARGS__);                               \
    }                                                                        \
  }

test::Module ModuleFor(const std::vector<Formula>& formulas) {
  std::string source = R"(
    #pragma OPENCL FP_CONTRACT OFF
    kernel void k(global double* xs, global double* ys, global double* results) {
      size_t i = get_global_id(0);
      double x = xs[i], y = ys[i];)";
  for (size_t k = 0; k < formulas.size(); ++k) {
    source += fmt::format("results[i * {} + {}] = {};\n", formulas.size(), k, formulas[k].text);
  }
  return test::OpenClModule(source + "}");
}

void ExpectHostResults(const test::Module& module, const std::vector<Formula>& formulas, Doubles xs,
                       Doubles ys) {
  xs.resize((xs.size() + kGroupSize - 1) / kGroupSize * kGroupSize);
  ys.resize(xs.size());
  Doubles results(xs.size() * formulas.size());
  test::RunForText(module, {ByPointer(xs), ByPointer(ys), ByPointer(results)},
                   {.global = {xs.size()}, .local = {kGroupSize}});
  for (size_t i = 0; i < results.size(); ++i) {
    const size_t row = i / formulas.size();
    const Formula& formula = formulas[i % formulas.size()];
    const double expected = formula.reference(xs[row], ys[row]);
    ASSERT_TRUE(kDouble.Same(std::bit_cast<Bits>(results[i]), std::bit_cast<Bits>(expected)))
        << fmt::format("{} of {:a} and {:a} gave {:a} for {:a}", formula.text, xs[row], ys[row],
                       results[i], expected);
  }
}

/// Both as translated for the device, and with nothing left to the device's goodwill.
void ExpectHostResults(const std::vector<Formula>& formulas, const Doubles& xs, const Doubles& ys) {
  const test::Module module = ModuleFor(formulas);
  ExpectHostResults(module, formulas, xs, ys);
  ExpectHostResults(DistrustingModule(module), formulas, xs, ys);
}

/// With a significand of any length, so that results are often exact or halfway.
double RandomDouble(int exponent, Random& random) {
  const Bits fraction = (random() >> 12) & ~Mask(1 + static_cast<int>(random() % 52));
  const double significand = 1 + std::ldexp(static_cast<double>(fraction | random() % 2), -52);
  return std::ldexp(random() % 2 == 0 ? significand : -significand, exponent);
}

int RandomIn(int low, int high, Random& random) {
  return low + static_cast<int>(random() % (high - low + 1));
}

/// Every pair of special values, and then pairs of a tiny number and one that is tiny or moderate.
void AddTinyPairs(size_t count, Doubles& xs, Doubles& ys) {
  const std::vector<Column> specials = Combinations(std::vector(2, kDouble.SpecialValues()));
  for (const Bits bits : specials[0]) xs.push_back(std::bit_cast<double>(bits));
  for (const Bits bits : specials[1]) ys.push_back(std::bit_cast<double>(bits));
  Random random(1);
  for (size_t i = 0; i < count; ++i) {
    const int centre = i % 4 == 0 ? -525 : -1015;
    xs.push_back(RandomDouble(centre + RandomIn(-60, 60, random), random));
    ys.push_back(RandomDouble((i % 2 == 0 ? centre : 0) + RandomIn(-60, 60, random), random));
  }
}

TEST(DoublesTest, KeepsSubnormalsInEachOperation) {
  Doubles xs;
  Doubles ys;
  AddTinyPairs(200'000, xs, ys);
  ExpectHostResults({FORMULA(x + y), FORMULA(x - y), FORMULA(x * y), FORMULA(x / y), FORMULA(y / x),
                     FORMULA(sqrt(x)), FORMULA(fma(x, y, x)), FORMULA(x < y), FORMULA(x <= y),
                     FORMULA(x == y), FORMULA(x > 0), FORMULA(floor(x)), FORMULA(ceil(x))},
                    xs, ys);
}

// Each product lies just beside a midpoint between subnormals, and rounds to that
// midpoint at full precision.
TEST(DoublesTest, RoundsASubnormalProductOnce) {
  Doubles xs;
  Doubles ys;
  Random random(2);
  for (int i = 0; i < 20'000; ++i) {
    const Exact midpoint = (static_cast<Exact>(random() >> (12 + i % 52)) + 0.5L) * 0x1p-1074L;
    xs.push_back(RandomDouble(RandomIn(-1070, -60, random), random));
    ys.push_back(static_cast<double>(midpoint / xs.back()));
  }
  ExpectHostResults({FORMULA(x * y), FORMULA(y * x * x)}, xs, ys);
}

TEST(DoublesTest, KeepsSubnormalsThroughLongRunsOfArithmetic) {
  Doubles xs;
  Doubles ys;
  AddTinyPairs(4000, xs, ys);
  Random random(3);
  for (int i = 0; i < 4000; ++i) {
    xs.push_back(RandomDouble(RandomIn(-280, 0, random), random));
    ys.push_back(RandomDouble(RandomIn(-280, 0, random), random));
  }
#define HORNER(inner) (((((inner) * y - x) * y + x) * y - x) * y + x)
#define EXPANDED(...) FORMULA(__VA_ARGS__)
  ExpectHostResults(
      {FORMULA(x * y * y * x * y * y), FORMULA(-fabs(x * y - x * x) * y - (y * y + x)),
       FORMULA((x * y + 1) * x - y * (x - y) * 0.5), FORMULA((x + y) + (x - y) + (y + y + y) - x),
       EXPANDED(HORNER(x)), EXPANDED(HORNER(HORNER(HORNER(HORNER(HORNER(x - y))))))},
      xs, ys);
#undef EXPANDED
#undef HORNER
}

// Translation leaves out its tests where it can tell that no subnormal arises. These are just on
// either side of that.
TEST(DoublesTest, KeepsSubnormalsThatComeFromOrdinaryNumbers) {
  Doubles xs;
  Doubles ys;
  Random random(4);
  for (int i = 0; i < 4000; ++i) {
    xs.push_back(RandomDouble(RandomIn(-120, 20, random), random));
    ys.push_back(RandomDouble(RandomIn(-1074, -960, random), random));
  }
  ExpectHostResults(
      {FORMULA((int)x * 0x1p-1022), FORMULA((int)x * 0x1p-1023),
       FORMULA((int)x * 0x1.8p-1022 - 0x1p-1022), FORMULA((float)x * 0x1p-873),
       FORMULA((float)x * 0x1p-900), FORMULA((float)x / 3e300), FORMULA((int)x / 1.7e308),
       FORMULA(1e-290 / (1 / (float)0x1p-120 + (float)floor(x))), FORMULA(y + 0x1p-968),
       FORMULA(y - 0x1p-969), FORMULA(y + 0x1p-1000), FORMULA(y < 0x1p-1022),
       FORMULA(y < 0x1p-1030), FORMULA(sqrt(fabs(y)) * sqrt(fabs(y + y))),
       FORMULA((x < 1 ? y : floor(x)) * 3)},
      xs, ys);
}

TEST(DoublesTest, DoesEachOfSeveralConversions) {
  const Doubles xs{-0.5, 0.75, 16777217, 123456789.5, 1 + 0x1p-30, 2147483000.25};
  ExpectHostResults({FORMULA((int)x), FORMULA((long)x), FORMULA((int)(float)x), FORMULA((float)x),
                     FORMULA((float)(int)x), FORMULA((long)(float)(long)x)},
                    xs, xs);
}

TEST(DoublesTest, LeavesArithmeticOnFloatsAndConstantsAlone) {
  const Translation translation = Translate(test::OpenClModule(R"(
    kernel void k(global float* p, int n) { *p = *p * 0.1 + n * 2.5 - p[1] < 0 ? *p * 1e-9 : 1; })"));
  EXPECT_EQ(std::ranges::count(translation.reflection.kernels[0].launch_constants,
                               LaunchConstant::Kind::kDeviceDoubles, &LaunchConstant::kind),
            0);
}

TEST(DoublesTest, RoundsQuotientsAndRootsCorrectly) {
  Doubles xs{49, 147, 1e308, 1, 0x1.fffffffffffffp1, 0x1.fffffffffffffp0};
  Doubles ys{49, 49, 1e308, 0x1.fffffffffffffp-1, 3, 1};
  Random random(5);
  for (int i = 0; i < 300'000; ++i) {
    ys.push_back(RandomDouble(RandomIn(-500, 500, random), random));
    // The hardest results lie beside a number of the format, or beside a midpoint.
    const Exact target = RandomDouble(0, random) + (random() % 2 == 0 ? 0x1p-53L : 0);
    const Exact x = i % 3 == 0   ? target * ys.back()
                    : i % 3 == 1 ? target * target
                                 : RandomDouble(RandomIn(-1074, 1023, random), random);
    xs.push_back(static_cast<double>(x));
  }
  ExpectHostResults({FORMULA(x / y), FORMULA(sqrt(x)), FORMULA(x / 49)}, xs, ys);
}

TEST(DoublesTest, KeepsSubnormalsAcrossASubgroup) {
  // Each formula holds for any size of subgroup, as the other lanes' terms change nothing.
  const test::Module module = test::OpenClModule(R"(
    #pragma OPENCL EXTENSION cl_khr_subgroups : enable
    kernel void k(double tiny, global double* results) {
      uint lane = get_sub_group_local_id();
      double sum = sub_group_reduce_add(lane < 2 ? tiny : 0);
      double least = sub_group_reduce_min(lane < 3 ? (3 - lane) * tiny : 1);
      double most = sub_group_reduce_max(lane < 3 ? lane * tiny : -1);
      double earlier = sub_group_scan_exclusive_add(tiny);
      double product = sub_group_non_uniform_reduce_mul(lane == 0 ? tiny : lane == 1 ? 4 : 1);
      if (get_global_id(0) == 3) vstore8((double8)(sum, least, most, earlier, product, 0, 0, 0), 0, results);
    })");
  constexpr double kTiny = 0x1p-1060;
  for (const test::Module& variant : {module, DistrustingModule(module)}) {
    Doubles results(8);
    test::RunForText(variant, {ByValue(kTiny), ByPointer(results)},
                     {.global = {kGroupSize}, .local = {kGroupSize}});
    EXPECT_EQ(results, (Doubles{2 * kTiny, kTiny, 2 * kTiny, 3 * kTiny, 4 * kTiny, 0, 0, 0}));
  }
}

using DistrustedLibraryTest = testing::TestWithParam<std::string_view>;

TEST_P(DistrustedLibraryTest, StaysWithinTheLimit) {
  const MathFunction& function =
      *std::ranges::find(MathFunctions(), GetParam(), &MathFunction::name);
  const SweepResult result = Sweep(function, kDouble, 4000, 1, true);
  EXPECT_LE(result.error, function.Limit(kDouble).value()) << result.worst_case;
}

// One function for each place where the library divides or takes a root.
INSTANTIATE_TEST_SUITE_P(Doubles, DistrustedLibraryTest,
                         testing::Values("acosh", "asin", "asinh", "atan2", "atanh", "cbrt", "cosh",
                                         "erfc", "fmod", "hypot", "log", "rootn", "rsqrt",
                                         "smoothstep", "tan", "tanh", "tgamma"),
                         [](const auto& test) { return std::string(test.param); });

}  // namespace
}  // namespace clprintf2vk::maths

// Rounding to whole numbers in the modules that do not go through today's translation.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cmath>
#include <vector>

#include "clprintf2vk/translate.h"
#include "tests/support/kernels.h"

namespace clprintf2vk::maths {
namespace {

constexpr size_t kItems = 16;
constexpr size_t kResults = 4;

/// The module replaces each value at 4 * i with its rint, trunc, floor and ceil.
template <typename Real>
void ExpectRounds(const test::Module& module) {
  const std::vector<Real> inputs{
      0.5,  1.5,        2.5,     -0.5,   -0.75, -0.0, 0.25,     0x1p23 - 0.5,
      -2.5, 0x1p23 + 1, -0x1p40, 0x1p80, 7,     -1.5, INFINITY, static_cast<Real>(123456789012.5)};
  std::vector<Real> values;
  for (const Real x : inputs) values.insert(values.end(), kResults, x);
  test::RunForText(module, {ByPointer(values)}, {.global = {kItems}, .local = {kItems}});
  for (size_t i = 0; i < kItems; ++i) {
    const Real x = inputs[i];
    const Real* actual = &values[i * kResults];
    EXPECT_EQ(fmt::format("{} {} {} {}", actual[0], actual[1], actual[2], actual[3]),
              fmt::format("{} {} {} {}", std::rint(x), std::trunc(x), std::floor(x), std::ceil(x)));
  }
}

test::Module Shader(std::string_view vector) {
  return test::GlslModule(fmt::format(R"(#version 450
    layout(local_size_x = 16) in;
    layout(binding = 0) buffer Values {{ {0} values[]; }};
    void main() {{
      {0} x = values[gl_GlobalInvocationID.x];
      values[gl_GlobalInvocationID.x] = {0}(roundEven(x).w, trunc(x.xyz).z, floor(x.xy).y, ceil(x.x));
    }})",
                                      vector));
}

TEST(RoundingTest, IsRightInAShader) {
  ExpectRounds<double>(Shader("dvec4"));
  ExpectRounds<float>(Shader("vec4"));
}

TEST(RoundingTest, IsRightInAModuleThatWasStoredWithoutTheRemedy) {
  TranslateOptions options;
  options.target.Set(QuirkNamed("wrong-rounding").value(), false);
  const test::Module kernel = test::OpenClModule(R"(
    kernel void k(global double4* p) {
      double x = p[get_global_id(0)].x;
      p[get_global_id(0)] = (double4)(rint(x), trunc(x), floor(x), ceil(x));
    })");
  ExpectRounds<double>(Translate(kernel, options).module);
}

}  // namespace
}  // namespace clprintf2vk::maths

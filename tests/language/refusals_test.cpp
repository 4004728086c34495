#include <gmock/gmock.h>

#include <algorithm>

#include "tests/language/expect.h"

namespace clprintf2vk::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

/// The kernel `bad` must be refused by name and with advice, and its neighbour must still run.
void ExpectRefused(const std::string& source, const std::string& name) {
  const Module module =
      Compile(source + "\nkernel void good(global long* out, int one) { *out = one + 6; }", "0");
  const Reflection reflection = Translate(module).reflection;
  const auto refused = std::ranges::find(reflection.refused, "bad", &RefusedKernel::name);
  ASSERT_NE(refused, reflection.refused.end());
  EXPECT_THAT(refused->reason, AllOf(HasSubstr(name), HasSubstr("note: ")));
  EXPECT_THAT(TryRun(module, {}, {}, {.entry = "bad"}).error, HasSubstr(name));
  EXPECT_EQ(ResultsOf(module, 1, {}, {.entry = "good"}), Longs{7});
}

TEST(RefusalTest, Recursion) {
  ExpectRefused(R"(
    int is_odd(int n);
    int is_even(int n) { return n == 0 || is_odd(n - 1); }
    int is_odd(int n) { return n != 0 && is_even(n - 1); }
    kernel void bad(global int* n) { *n = is_even(*n); })",
                "'is_odd' calls 'is_even'");
}

TEST(RefusalTest, Mipmaps) {
  ExpectRefused(R"(
    kernel void bad(read_only image2d_t image, sampler_t sampler, global float4* out) {
      *out = read_imagef(image, sampler, (float2)0, 1.0f);
    })",
                "mipmapped images");
}

TEST(RefusalTest, MultisampleImages) {
  ExpectRefused(R"(
    #pragma OPENCL EXTENSION cl_khr_gl_msaa_sharing : enable
    kernel void bad(read_only image2d_msaa_t image, global int* out) { *out = get_image_width(image); })",
                "multisample images");
}

TEST(RefusalTest, Pipes) {
  ExpectRefused("kernel void bad(read_only pipe int in, global int* out) { read_pipe(in, out); }",
                "pipes");
}

TEST(RefusalTest, DeviceSideEnqueue) {
  ExpectRefused(R"(
    kernel void bad(global int* out) {
      enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1), ^{ *out = 1; });
    })",
                "device-side enqueue");
}

TEST(RefusalTest, UnresolvedFunction) {
  ExpectRefused("int elsewhere(int); kernel void bad(global int* n) { *n = elsewhere(*n); }",
                "unresolved import: 'elsewhere'");
}

TEST(RefusalTest, UnresolvedVariable) {
  ExpectRefused("extern constant int table[4]; kernel void bad(global int* n) { *n = table[*n]; }",
                "unresolved import: the variable 'table'");
}

TEST(RefusalTest, FunctionPointers) {
  const Module module = KernelModule({.declarations = R"(
      %getter = OpTypeFunction %long
      %p_getter = OpTypePointer CodeSectionINTEL %getter)",
                                      .body = R"(
      %target = OpConvertUToPtr %p_getter %id
      %got = OpFunctionPointerCallINTEL %long %target)",
                                      .results = {"%got"}});
  EXPECT_THAT(TryRun(module).error, AllOf(HasSubstr("function pointers"), HasSubstr("note: ")));
}

}  // namespace
}  // namespace clprintf2vk::test

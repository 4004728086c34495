// What LLVM's optimizer makes and llvm-spirv 15 has no form for.

#include <gtest/gtest.h>

#include "tests/language/expect.h"

namespace clprintf2vk::test {
namespace {

/// Falling back to -O0 fails.
Module Optimized(const std::string& source) {
  return Compile("#ifndef __OPTIMIZE__\n#error\n#endif\n" + source);
}

TEST(OptimizerFormsTest, AQuotientBesideItsRemainderIsFrozen) {
  ExpectResults(Optimized(R"(kernel void test(global long* out, int one) {
                  long a = out[0] - 47, b = out[1] + 5 * one;
                  out[0] = a / b;
                  out[1] = a % b; })"),
                {-9, -2});
}

TEST(OptimizerFormsTest, ASwitchIsNarrowed) {
  ExpectResults(Optimized(R"(kernel void test(global long* out, int one) {
                  int id = get_global_id(0);
                  switch (id * one & 7) {
                    case 1: out[id] = id * 100; break;
                    case 4: out[id] = -id; break;
                    case 6: out[id] = id * id; break;
                    case 7: out[id] = id + 50; break;
                  } })"),
                {0, 100, 0, 0, -4, 0, 36, 57, 0, 900}, {.items = 10});
}

}  // namespace
}  // namespace clprintf2vk::test

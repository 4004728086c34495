// What LLVM's optimizer makes and llvm-spirv 15 has no form for.

#include <gmock/gmock.h>

#include <algorithm>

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

TEST(OptimizerFormsTest, ANarrowedSwitchKeepsTheHighBitsOfItsCases) {
  ExpectResults(Optimized(R"(kernel void test(global long* out, int one) {
                  int id = get_global_id(0);
                  switch ((long)(id * one >> 1 & 3) << 32 | id & 1) {
                    case 0: out[id] = id + 10; break;
                    case 1L << 32: out[id] = -id; break;
                    case (2L << 32) + 1: out[id] = id * id; break;
                  } })"),
                {10, 0, -2, 0, 0, 25, 0, 0}, {.items = 8});
}

TEST(OptimizerFormsTest, BarriersAndFencesTakeFlagsAtRunTime) {
  ExpectResults(
      R"(
      void meet(cl_mem_fence_flags flags) { barrier(flags); }
      kernel void test(global long* out, int one) {
        local int passed[40];
        int id = get_local_id(0);
        passed[id] = id * id;
        mem_fence(one);
        read_mem_fence(one);
        write_mem_fence(one);
        atomic_work_item_fence(one, memory_order_acq_rel, memory_scope_work_group * one);
        sub_group_barrier(one);
        meet(CLK_LOCAL_MEM_FENCE);
        out[id] = passed[39 - id];
        work_group_barrier(CLK_GLOBAL_MEM_FENCE * one);
        long other = out[(id + 20) % 40];
        work_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_device * one);
        out[id] = other; })",
      Tabulate(40, [](int64_t id) { return (39 - (id + 20) % 40) * (39 - (id + 20) % 40); }),
      {.items = 40});
}

TEST(OptimizerFormsTest, AModuleWhoseCasesWereCutIsRefused) {
  Module module = KernelModule(
      {.declarations = "%odd = OpTypeInt 34 0", .body = R"(%selector = OpUConvert %odd %id
                                           OpSwitch %selector %end 4294967295 %end
                                           %end = OpLabel)"});
  constexpr uint32_t kWholeCase[] = {0xFFFFFFFF, 0};
  const auto literal = std::ranges::search(module, kWholeCase).begin();
  ASSERT_NE(literal, module.end());
  literal[-3] -= 1 << 16;  // The switch's count of words.
  module.erase(literal + 1);
  EXPECT_THAT(TryRun(module, {}).error, testing::HasSubstr("were cut to 32"));
}

}  // namespace
}  // namespace clprintf2vk::test

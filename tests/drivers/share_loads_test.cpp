// A load that repeats an earlier one goes, unless memory may have changed.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>

#include "clprintf2vk/translate.h"
#include "tests/drivers/targets.h"
#include "tests/support/kernels.h"
#include "translator/spirv/module_index.h"

namespace clprintf2vk::test {
namespace {

/// At -O0, so that Clang removes no load.
Module KernelWith(const std::string& statements) {
  return OpenClModule(
      fmt::format("kernel void k(global uint* p, global uint* q, uint n) {{ uint a = 0, b = 0; {} "
                  R"(printf("%u %u\n", a, b); }})",
                  statements),
      {.optimization = "0"});
}

int64_t GlobalLoadsIn(const std::string& statements) {
  const Target target = TargetWith({"inlined-calls"});
  const Translation translation =
      Translate(KernelWith(statements), {.standalone = false, .target = target});
  const spirv::ModuleIndex index(translation.module);
  return std::ranges::count_if(index.instructions(), [&](const spirv::Instruction& inst) {
    return inst.op() == spv::Op::OpLoad &&
           index.Definition(inst[3]).op() == spv::Op::OpConvertUToPtr;
  });
}

TEST(ShareLoadsTest, PrintfAndBranchesLeaveMemoryAsItIs) {
  EXPECT_EQ(GlobalLoadsIn(R"(a = *p; printf("x"); b = *p;)"), 1);
  EXPECT_EQ(GlobalLoadsIn(R"(a = *p; if (n) printf("%u", *p); b = *p;)"), 1);
  EXPECT_EQ(GlobalLoadsIn(R"(if (n) { *q = 1; return; } a = *p; if (a) b = *p;)"), 1);
}

TEST(ShareLoadsTest, AnyOtherLoadStays) {
  for (const char* statements : {
           "a = *p; b = p[2];",
           "a = *p; b = *(global uchar*)p;",
           "if (n) a = *p; b = *p;",
           "a = *p; *q = 1; b = *p;",
           "a = *p; if (n) *q = 1; b = *p;",
           "a = *p; atomic_inc(q); b = *p;",
           "a = *p; barrier(CLK_GLOBAL_MEM_FENCE); b = *p;",
           "a = *p; mem_fence(CLK_GLOBAL_MEM_FENCE); b = *p;",
           "a = *p; b = *(volatile global uint*)p;",
           "a = *p; while (*p == n) ++b;",
       }) {
    EXPECT_EQ(GlobalLoadsIn(statements), 2) << statements;
  }
}

TEST(ShareLoadsTest, AWriteThroughAnotherPointerIsSeen) {
  const Module module = KernelWith("q = p + n; a = *p; if (a) *q = 9; b = *p;");
  std::vector<uint32_t> words{5};
  EXPECT_EQ(RunForText(module, {ByPointer(words), NullArgument{}, ByValue(0U)}), "5 9\n");
}

}  // namespace
}  // namespace clprintf2vk::test

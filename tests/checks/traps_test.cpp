#include <chrono>

#include "clprintf2vk/translate.h"
#include "tests/checks/checked.h"

namespace clprintf2vk::test {
namespace {

using testing::AllOf;
using testing::AnyOf;
using testing::HasSubstr;

class TrapsTest : public CheckedTest {};
INSTANTIATE_TEST_SUITE_P(, TrapsTest, Levels(), LevelName);

constexpr const char* kTwoTraps = R"(
    kernel void k(int first, int second) {
      int id = get_global_id(0);
      printf("a%d ", id);
      if (id == first) __builtin_trap();
      printf("b%d ", id);
      if (id == second) __builtin_trap();
      printf("c%d ", id);
    })";

TEST_P(TrapsTest, EachTrapHasItsLineAndWorkItem) {
  const RunOutcome outcome = Run(kTwoTraps, {ByValue(0), ByValue(2)}, 3);
  EXPECT_EQ(outcome.text, "a0 a1 b1 c1 a2 b2 ");
  EXPECT_THAT(outcome.error, AllOf(HasSubstr("kernel.cl:5: work-item 0,0,0 reaches a trap"),
                                   HasSubstr("kernel.cl:7: work-item 2,0,0 reaches a trap")));
  ExpectClean(kTwoTraps, {ByValue(9), ByValue(9)}, "a0 b0 c0 ");
}

TEST_P(TrapsTest, AStoredModuleWithoutChecksStillFailsAtATrap) {
  const RunOutcome outcome = TryRun(Translate(Compile(kTwoTraps)).module, {ByValue(9), ByValue(0)});
  EXPECT_EQ(outcome.text, "a0 b0 ");
  EXPECT_THAT(outcome.error, AllOf(HasSubstr("kernel.cl:7: "), HasSubstr("reaches a trap")));
}

TEST_P(TrapsTest, ReportsAnUnreachablePoint) {
  const char* source = R"(
    kernel void k(int n) {
      switch (n) {
        case 0: printf("zero"); break;
        case 1: printf("one"); break;
        default: __builtin_unreachable();
      }
    })";
  const RunOutcome outcome = Run(source, {ByValue(2)});
  EXPECT_EQ(outcome.text, "");
  EXPECT_THAT(outcome.error, HasSubstr("kernel.cl:6: work-item 0,0,0 reaches OpUnreachable"));
  ExpectClean(source, {ByValue(1)}, "one");
  EXPECT_EQ(RunForText(Compile(source), {ByValue(1)}), "one");
}

TEST_P(TrapsTest, TheRestOfTheGroupPassesItsBarriers) {
  const RunOutcome outcome = Run(R"(
    kernel void k(int laps) {
      local int count;
      int id = get_local_id(0);
      count = 0;
      for (int i = 0; i < laps; i++) {
        if (id < 32 && i == 1) { printf("!"); __builtin_trap(); }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id == 40) count++;
        barrier(CLK_LOCAL_MEM_FENCE);
      }
      printf("%d", count);
    })",
                                 {ByValue(3)}, 48);
  EXPECT_EQ(outcome.text, std::string(32, '!') + std::string(16, '3'));
  EXPECT_THAT(outcome.error, HasSubstr("31 more work-items"));
}

TEST_P(TrapsTest, ATrapEndsALoopThatNothingElseWould) {
  EXPECT_THAT(Run(R"(
    kernel void k(int go) {
      for (int i = 0; go; i++) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (i == 500) __builtin_trap();
      }
    })",
                  {ByValue(1)}, 16)
                  .error,
              HasSubstr("kernel.cl:5: work-item 0,0,0 reaches a trap"));
}

TEST_P(TrapsTest, AnAssertionHasItsTextFileAndLine) {
  // As C's, CUDA's and SYCL's headers call them. The last returns, and SYCL's library defines it.
  for (const char* header :
       {"__attribute__((noreturn)) void __assert_fail(Text, Text, uint, Text);\n"
        "#define FAIL(text, line) __assert_fail(text, \"sum.h\", line, \"k\")",
        "__attribute__((noreturn, overloadable)) void __assertfail(Text, Text, uint, Text, long);\n"
        "#define FAIL(text, line) __assertfail(text, \"sum.h\", line, \"k\", 1)",
        "global int happened;\n"
        "__attribute__((noinline, weak)) void __devicelib_assert_fail(Text a, Text b, int c, "
        "Text d, ulong e) { happened = c; }\n"
        "#define FAIL(text, line) __devicelib_assert_fail(text, \"sum.h\", line, \"k\", 0)"}) {
    const RunOutcome outcome = Run(std::string("typedef constant char* Text;\n") + header + R"(
      kernel void k(int n) {
        int id = get_global_id(0);
        if (id == 0) FAIL("id != 0", 70); else if (id >= n) FAIL("id < n", 71);
        printf("%d", id);
      })",
                                   {ByValue(2)}, 3);
    EXPECT_EQ(outcome.text, "1");
    EXPECT_THAT(outcome.error,
                AllOf(HasSubstr("sum.h:70: work-item 0,0,0 fails the assertion `id != 0`"),
                      HasSubstr("sum.h:71: work-item 2,0,0 fails the assertion `id < n`")))
        << header;
  }
}

TEST_P(TrapsTest, ALoopWithNoExitIsReported) {
  const Module module = Compile(R"(
    kernel void k(int n) {
      printf("start");
      if (n) while (1) {}
      printf("end");
    })");
  for (const bool check : {false, true}) {
    const RunOutcome outcome = TryRun(module, {ByValue(1)}, {}, {.check = check});
    EXPECT_EQ(outcome.text, "start");
    EXPECT_THAT(outcome.error, AllOf(HasSubstr("kernel.cl:4: "), HasSubstr("never ends")));
    EXPECT_EQ(TryRun(module, {ByValue(0)}, {}, {.check = check}).text, "startend");
  }
}

TEST_P(TrapsTest, ALoopWhoseExitIsNeverTakenDoesNotEnd) {
  const Module module = Compile(R"(
    kernel void k(uint x) {
      uint laps = 0;
      for (; x != 1; laps++) x = x % 2 ? 3 * x + 1 : x / 2;
      if (get_local_size(0) > 4096) printf("%u", laps);
      printf("end");
    })");
  Device device({.isolate = true});
  for (const bool check : {false, true}) {
    RunSettings settings{.check = check, .device = &device};
    EXPECT_EQ(TryRun(module, {ByValue(27)}, {}, settings).text, "end");
    settings.options.timeout = std::chrono::milliseconds(300);
    const RunOutcome outcome = TryRun(module, {ByValue(0)}, {}, settings);
    EXPECT_EQ(outcome.text, "");
    EXPECT_THAT(outcome.error, AnyOf(HasSubstr("timed out"), HasSubstr("loop limit")));
  }
}

TEST(SafetyCheckTest, TakesTheLineOfItsStatement) {
  // As Zig writes a check in a function that is called: the blocks after the first have no line.
  const Module module = AssemblyModule(R"(
    OpCapability Addresses
    OpCapability Kernel
    OpMemoryModel Physical64 OpenCL
    OpEntryPoint Kernel %k "k"
    %file = OpString "k.zig"
    %void = OpTypeVoid
    %bool = OpTypeBool
    %uint = OpTypeInt 32 0
    %signature = OpTypeFunction %void %uint
    %most = OpConstant %uint 255
    %narrow = OpFunction %void None %signature
    %x = OpFunctionParameter %uint
    %start = OpLabel
    OpLine %file 3 1
    %fits = OpULessThanEqual %bool %x %most
    OpBranchConditional %fits %fine %panic
    %panic = OpLabel
    OpUnreachable
    %fine = OpLabel
    OpReturn
    OpFunctionEnd
    %k = OpFunction %void None %signature
    %n = OpFunctionParameter %uint
    %entry = OpLabel
    OpLine %file 9 1
    %call = OpFunctionCall %void %narrow %n
    OpReturn
    OpFunctionEnd)");
  EXPECT_EQ(TryRun(module, {ByValue(255)}, {}, {.check = true}).error, "");
  EXPECT_THAT(TryRun(module, {ByValue(256)}, {}, {.check = true}).error,
              HasSubstr("k.zig:3: work-item 0,0,0 reaches OpUnreachable"));
}

/// The module prints "end" after a loop that never ends when its argument is 1.
void ExpectNoEnd(const Module& module, Device& device) {
  const RunOutcome outcome =
      TryRun(module, {ByValue(1)}, {},
             {.options = {.timeout = std::chrono::milliseconds(100)}, .device = &device});
  EXPECT_EQ(outcome.text, "");
  EXPECT_THAT(outcome.error,
              AnyOf(HasSubstr("timed out"), HasSubstr("loop limit"), HasSubstr("did not finish")));
}

TEST(KeptLoopsTest, ALoopThatADriverCanSeeThroughStillRuns) {
  Device device({.isolate = true});
  for (const std::string loop :
       {"for (uint i = n; i >= 0; i--) s += i;", "for (uint i = 0; i < n;) s += n;",
        "for (;;) { s += 2; if (s % 2 == n) break; }", "do { n *= 2; } while (n != 1);",
        "for (uint i = n; i != 5; i /= 2) s += 1;",
        "for (int i = n == 1 ? -8 : 8; i != 0; i >>= 1) s += 1;"}) {
    SCOPED_TRACE(loop);
    ExpectNoEnd(
        OpenClModule("kernel void k(uint n) { uint s = 0;" + loop + "printf(\"end %u\", s); }",
                     {.optimization = "0"}),
        device);
    ExpectNoEnd(GlslModule(R"(#version 450
      #extension GL_EXT_debug_printf : require
      layout(push_constant) uniform Arguments { uint given; };
      void main() { uint n = given, s = 0;)" +
                           loop + "debugPrintfEXT(\"end %u\", s); }"),
                device);
  }
}

TEST(KeptLoopsTest, OrdinaryLoopsGainNothing) {
  const Module module = OpenClModule(R"(
    kernel void k(global uint* p, int n) {
      uint x = p[0];
      for (int i = 0; i < n; i++) {}
      for (uint i = 0; i <= 999; i++) x = x * 5 / 7;
      for (uint step = x; step > 0; step >>= 1) x += 3;
      for (int step = n; step > 0; step >>= 2) x += 5;
      for (int step = n; step != 0; step /= 10) x += 7;
      while (p[x] != 0) p[x++] = 0;
    })",
                                     {.optimization = "0"});
  TranslateOptions without;
  without.target.Set(QuirkNamed("deleted-loops").value(), false);
  EXPECT_EQ(Translate(module).module, Translate(module, without).module);
}

}  // namespace
}  // namespace clprintf2vk::test

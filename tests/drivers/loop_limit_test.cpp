// Loops that run for longer than some drivers allow.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "clprintf2vk/fail.h"
#include "tests/support/kernels.h"

namespace clprintf2vk::test {
namespace {

using testing::HasSubstr;

/// Each form runs `laps` iterations that count themselves in `n`. `one` is a 1 from memory.
constexpr const char* kLoops[] = {
    "for (uint i = 0; i < laps; i += one) { n += 1; h = h * 31 + n; }",
    "do { n += one; h = h * 31 + n; } while (n < laps);",
    "while (true) { n += one; if (h == 77) break; h = h * 31 + n; if (n >= laps) break; }",
    R"(for (uint i = 0; i < laps; i += one) { n += 1; if ((h & 4) != 0) { h += 3; continue; }
       h = h * 31 + n; if ((h & 8) != 0) { o[1] = h; continue; } o[2] = n; })",
    R"(do { n += one; if ((h & 4) != 0) { h += 3; o[2] = h; continue; }
       h = h * 31 + n; if ((h & 8) != 0) { o[1] = h; continue; } o[2] = n; } while (n < laps);)",
    R"(for (uint i = 0; i < laps; i += 10)
       for (uint j = 0; j < 10; j += one) { n += 1; h ^= h * n; })",
};

std::vector<Module> ModulesOf(const std::string& body) {
  const std::string kernel = fmt::format(
      "#define PRINT printf\nkernel void k(global uint* o) {{ uint id = get_global_id(0); {} }}",
      body);
  return {OpenClModule(kernel, {.optimization = "0"}), Translate(OpenClModule(kernel)).module,
          GlslModule(fmt::format(R"(#version 450
              #extension GL_EXT_debug_printf : require
              #define PRINT debugPrintfEXT
              layout(local_size_x = 8) in;
              layout(binding = 0) buffer B {{ uint o[]; }};
              void main() {{ uint id = gl_GlobalInvocationID.x; {} }})",
                                 body))};
}

RunOutcome RunGroup(const Module& module) {
  std::vector<uint32_t> memory{1, 0, 0};
  return TryRun(module, {ByPointer(memory)}, {.global = {8}, .local = {8}},
                {.output = {.sort = true}, .options = {.transport = Transport::kDirect}});
}

TEST(LoopLimitTest, WithholdsOnlyWhatFollowsACut) {
  for (const char* loop : kLoops) {
    // Work-item 0 has a short loop, and the others one that is too long.
    for (const Module& module : ModulesOf(fmt::format(
             R"(uint one = o[0], laps = id == 0 ? 20 : 100000, n = 0, h = 1; if (id > 1) return;
                PRINT("before\n"); {} o[2] = h; PRINT("%u\n", n);)",
             loop))) {
      SCOPED_TRACE(fmt::format("{} from generator {:#x}", loop, module[2]));
      const RunOutcome outcome = RunGroup(module);
      if (outcome.error.empty()) {
        EXPECT_EQ(outcome.text, "before\n20\nbefore\n100000\n");
      } else {
        EXPECT_THAT(outcome.error, HasSubstr("loop limit"));
        EXPECT_EQ(outcome.text, "before\n20\nbefore\n");
      }
    }
  }
}

TEST(LoopLimitTest, ShowsEveryLineFromBeforeTheCut) {
  std::string expected;
  for (int i = 0; i < 20000; ++i) expected += fmt::format("{}\n", i);
  for (const Module& module : ModulesOf(R"(uint one = o[0], h = 1; if (id > 0) return;
      for (uint i = 0; i < 20000; i += one) PRINT("%u\n", i);
      for (uint i = 0; i < 100000; i += one) h = h * 31 + i;
      o[1] = h;)")) {
    EXPECT_TRUE(RunGroup(module).text == expected);
  }
}

TEST(LoopLimitTest, WithholdsWhatABarrierHandsOn) {
  const Module module = OpenClModule(R"(kernel void k(global uint* o) {
      local uint sum;
      uint id = get_local_id(0), n = 0;
      if (id == 0) { for (uint i = 0; i < 100000; i += o[0]) n += o[0]; sum = n; }
      if (id == 63) printf("before\n");
      barrier(CLK_LOCAL_MEM_FENCE);
      if (id == 1 || id == 63) printf("%u\n", sum);
    })",
                                     {.optimization = "0"});
  std::vector<uint32_t> one{1};
  const RunOutcome outcome = TryRun(module, {ByPointer(one)}, {.global = {64}, .local = {64}});
  EXPECT_EQ(outcome.text, outcome.error.empty() ? "before\n100000\n100000\n" : "before\n");
}

TEST(LoopLimitTest, FollowsACutRoundALoopAndThroughCalls) {
  const Module in_kernel = OpenClModule(R"(kernel void k(global uint* o) {
      local uint sums[2];
      uint id = get_local_id(0), n = 0;
      for (uint lap = 0; lap < 2 * o[0]; ++lap) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lap == 1 && id == 63) printf("%u\n", sums[0]);
        if (id == 0) { for (uint i = 0; i < 100000; i += o[0]) n += o[0]; sums[lap] = n; }
      }
      barrier(CLK_LOCAL_MEM_FENCE);
    })",
                                        {.optimization = "0"});
  const Module in_callees = GlslModule(R"(#version 450
      #extension GL_EXT_debug_printf : require
      layout(local_size_x = 64) in;
      layout(binding = 0) buffer B { uint o[]; };
      shared uint sum;
      void Meet() { barrier(); }
      uint Count() { uint n = 0; for (uint i = 0; i < 100000; i += o[0]) n += o[0]; return n; }
      void Fill() { if (gl_LocalInvocationIndex == 0) sum = Count(); }
      void main() {
        Fill();
        Meet();
        if (gl_LocalInvocationIndex == 63) debugPrintfEXT("%u\n", sum);
      })");
  for (const Module& module : {in_kernel, in_callees}) {
    std::vector<uint32_t> one{1};
    const RunOutcome outcome = TryRun(module, {ByPointer(one)}, {.global = {64}, .local = {64}});
    EXPECT_EQ(outcome.text, outcome.error.empty() ? "100000\n" : "");
  }
}

TEST(LoopLimitTest, IsBlamedForTheAccessThatItCauses) {
  const Module module = OpenClModule(R"(kernel void k(global uint* o) {
      ulong left = 100000;
      while (left > 0) left -= o[0];
      o[1 + (left << 40)] = 7;
    })",
                                     {.optimization = "0"});
  Device isolated({.isolate = true});
  for (const bool check : {true, false}) {
    std::vector<uint32_t> memory{1, 0};
    const RunOutcome outcome =
        TryRun(module, {ByPointer(memory)}, {}, {.check = check, .device = &isolated});
    if (outcome.error.empty()) {
      EXPECT_EQ(memory[1], 7);
    } else {
      EXPECT_THAT(outcome.error, HasSubstr("hit the loop limit"));
      EXPECT_THAT(outcome.error, testing::Not(HasSubstr("offset")));
    }
  }
}

}  // namespace
}  // namespace clprintf2vk::test

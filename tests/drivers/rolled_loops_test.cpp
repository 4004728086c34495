// Short loops that lavapipe would be slow to compile if it unrolled them.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>

#include "clprintf2vk/translate.h"
#include "tests/drivers/targets.h"
#include "tests/support/kernels.h"
#include "translator/spirv/module_index.h"

namespace clprintf2vk::test {
namespace {

Module KernelWith(const std::string& statements) {
  return OpenClModule(fmt::format("kernel void k(global uint* in, global uint* out, uint n) {{ "
                                  "uint id = get_global_id(0), sum = 0; {} out[id] = sum; }}",
                                  statements),
                      {.for_checks = true});
}

/// Clang gives the outermost a flag in place of its test.
std::string ThreeLoops(int laps) {
  return fmt::format(
      "for (int z = 0; z < 2; ++z) for (int y = 0; y < {0}; ++y) for (int x = 0; x < {0}; ++x) "
      "sum = sum * 3 + in[id + x + 2 * y + 5 * z];",
      laps);
}

int64_t RolledLoopsIn(const std::string& statements, bool has_loop_limit = false) {
  Target target = TargetWith({"inlined-calls"});
  target.Set(*QuirkNamed("loop-limit"), has_loop_limit);
  const Translation translation =
      Translate(KernelWith(statements), {.standalone = false, .target = target});
  const spirv::ModuleIndex index(translation.module);
  return std::ranges::count_if(index.instructions(), [](const spirv::Instruction& inst) {
    return inst.op() == spv::Op::OpLoopMerge &&
           inst[3] == spirv::Word(spv::LoopControlMask::DontUnroll);
  });
}

TEST(RolledLoopsTest, OnlyManyCopiesKeepLoopsRolled) {
  EXPECT_EQ(RolledLoopsIn(ThreeLoops(12)), 3);
  EXPECT_EQ(RolledLoopsIn(ThreeLoops(5)), 0);
}

TEST(RolledLoopsTest, TheLoopLimitStaysFarOff) {
  EXPECT_EQ(RolledLoopsIn(ThreeLoops(12), true), 3);
  EXPECT_EQ(RolledLoopsIn("for (int i = 0; i < 200; ++i) " + ThreeLoops(12), true), 0);
  EXPECT_EQ(RolledLoopsIn("while (n--) " + ThreeLoops(12), true), 0);
  EXPECT_EQ(RolledLoopsIn("while (n--) " + ThreeLoops(12), false), 3);
}

TEST(RolledLoopsTest, EveryLapRuns) {
  constexpr uint32_t kItems = 11;
  constexpr uint32_t kLaps = 12;
  std::vector<uint32_t> in(64);
  std::iota(in.begin(), in.end(), 7);
  std::vector<uint32_t> expected(kItems);
  for (uint32_t id = 0; id < kItems; ++id) {
    for (uint32_t lap = 0; lap < 2 * kLaps * kLaps; ++lap) {
      const uint32_t at = id + lap % kLaps + 2 * (lap / kLaps % kLaps) + 5 * (lap / kLaps / kLaps);
      expected[id] = expected[id] * 3 + in[at];
    }
  }
  std::vector<uint32_t> out(kItems);
  RunForText(KernelWith(ThreeLoops(kLaps)), {ByPointer(in), ByPointer(out), ByValue(0U)},
             {.global = {kItems}}, {.check = true});
  EXPECT_EQ(out, expected);
}

}  // namespace
}  // namespace clprintf2vk::test

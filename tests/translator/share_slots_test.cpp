#include <fmt/format.h>

#include <numeric>

#include "tests/translator/interpreter.h"
#include "tests/translator/pass_fixture.h"
#include "translator/passes/simplify.h"
#include "translator/passes/structurize.h"

namespace clprintf2vk::test {
namespace {

using ShareSlotsTest = PassTest;

constexpr uint32_t kVariables = 150;
constexpr uint32_t kCases = 8;

/// A loop of `n` laps around a switch. Case c adds the lap to variable c, and swaps the next two.
KernelText Dispatcher() {
  KernelText text;
  for (uint32_t i = 0; i < kVariables; ++i)
    text.globals += fmt::format("%number{0} = OpConstant %uint {0}\n", i);
  std::string& body = text.body;
  body = "OpBranch %before\n%before = OpLabel\nOpBranch %head\n%head = OpLabel\n";
  for (uint32_t i = 0; i < kVariables; ++i)
    body += fmt::format("%old{0} = OpPhi %uint %number{0} %before %new{0} %latch\n", i);
  body += "%lap = OpPhi %uint %number0 %before %laps %latch\nOpSwitch %lap %case0";
  for (uint32_t c = 1; c < kCases; ++c) body += fmt::format(" {0} %case{0}", c);
  for (uint32_t c = 0; c < kCases; ++c)
    body += fmt::format(
        "\n%case{0} = OpLabel\n%sum{0} = OpIAdd %uint %old{0} %lap\nOpBranch %latch", c);
  body += "\n%latch = OpLabel\n";
  for (uint32_t i = 0; i < kVariables; ++i) {
    body += fmt::format("%new{} = OpPhi %uint", i);
    for (uint32_t c = 0; c < kCases; ++c) {
      uint32_t source = i;
      if (i == c + 1) source = c + 2;
      if (i == c + 2) source = c + 1;
      body += fmt::format(" %{}{} %case{}", i == c ? "sum" : "old", source, c);
    }
    body += "\n";
  }
  body +=
      "%laps = OpIAdd %uint %lap %number1\n%again = OpULessThan %bool %laps %n\n"
      "OpBranchConditional %again %head %after\n%after = OpLabel\n";
  for (uint32_t i = 0; i < kVariables; ++i) body += fmt::format("OpStore %out %new{}\n", i);
  return text;
}

std::vector<uint64_t> AfterLaps(uint32_t laps) {
  std::vector<uint64_t> values(kVariables);
  std::iota(values.begin(), values.end(), 0);
  for (uint32_t lap = 0; lap < laps; ++lap) {
    const uint32_t c = lap < kCases ? lap : 0;
    values[c] += lap;
    std::swap(values[c + 1], values[c + 2]);
  }
  return values;
}

TEST_F(ShareSlotsTest, AVariableNeedsNoPhiAfterACaseThatLeavesItAlone) {
  const ir::Function& function = Read(Dispatcher());
  Run(Structurize);
  Run(Simplify);
  EXPECT_LT(Count(ir::Op::kPhi), kVariables + 6 * kCases);
  for (const uint32_t laps : {1, 2, 5, 11})
    EXPECT_EQ(StoredValues(function, laps), AfterLaps(laps));
}

}  // namespace
}  // namespace clprintf2vk::test

#include "translator/quirks/flatten_branches.h"

#include <fmt/core.h>

#include <random>

#include "tests/translator/interpreter.h"
#include "tests/translator/pass_fixture.h"
#include "translator/passes/promote_variables.h"
#include "translator/passes/simplify.h"
#include "translator/passes/split_wide_joins.h"

namespace clprintf2vk::test {
namespace {

using ir::Op;
using testing::ElementsAre;

class FlattenBranchesTest : public PassTest {
 protected:
  const ir::Function& Prepare(const KernelText& text) {
    const ir::Function& function = Read(text);
    Run(PromoteVariables, true);
    Run(Simplify);
    Run(SplitWideJoins);
    return function;
  }
  void Flatten() {
    Run(FlattenBranches);
    Run(Simplify);
  }
};

/// Blocks that change two variables and branch forward. A few store, and some cases do not exist.
std::string RandomBranches(uint32_t seed) {
  std::mt19937 random(seed);
  const auto below = [&](uint32_t limit) { return static_cast<uint32_t>(random() % limit); };
  const uint32_t count = 3 + below(14);
  std::string body = R"(
      %v0 = OpVariable %own_uint Function
      %v1 = OpVariable %own_uint Function
      OpStore %v0 %n
      OpStore %v1 %uint_7
      OpBranch %b0)";
  for (uint32_t i = 0; i < count; ++i) {
    body += fmt::format(R"(
      %b{0} = OpLabel
      %x{0} = OpLoad %uint %v{1}
      %y{0} = OpIMul %uint %x{0} %uint_{2}
      %z{0} = OpIAdd %uint %y{0} %n
      OpStore %v{3} %z{0}
      %high{0} = OpShiftRightLogical %uint %z{0} %uint_{2}
      %pick{0} = OpBitwiseAnd %uint %high{0} %uint_15
      %less{0} = OpULessThan %bool %pick{0} %uint_8
      )",
                        i, below(2), 1 + below(16), below(2));
    if (below(12) == 0) body += fmt::format("OpStore %out %z{}\n", i);
    const auto later = [&] { return fmt::format(" %b{}", std::min(count, i + 1 + below(4))); };
    const uint32_t kind = below(4);
    body += kind == 0   ? "OpBranch"
            : kind == 1 ? fmt::format("OpSwitch %pick{}", i)
                        : fmt::format("OpBranchConditional %less{}", i);
    body += later();
    if (kind > 1) body += later();
    for (uint32_t value = below(8); kind == 1 && value < 16; value += 1 + below(1 + seed % 12))
      body += fmt::format(" {}{}", value, later());
  }
  return body + fmt::format(R"(
      %b{} = OpLabel
      %first = OpLoad %uint %v0
      %second = OpLoad %uint %v1
      OpStore %out %first
      OpStore %out %second)",
                            count);
}

TEST_F(FlattenBranchesTest, RandomBranchesKeepTheirResults) {
  constexpr uint32_t kSeeds = 300;
  uint32_t flat = 0;
  for (uint32_t seed = 0; seed < kSeeds; ++seed) {
    SCOPED_TRACE(seed);
    const ir::Function& function = Prepare({RandomBranches(seed)});
    const auto results = [&] {
      std::vector<std::vector<uint64_t>> all(24);
      for (uint32_t n = 0; n < all.size(); ++n) all[n] = StoredValues(function, n * 2654435761U);
      return all;
    };
    const auto expected = results();
    Flatten();
    ASSERT_EQ(results(), expected);
    flat += function.blocks.size() == 1 ? 1 : 0;
  }
  EXPECT_GT(flat, kSeeds / 4);
}

TEST_F(FlattenBranchesTest, ASwitchThatRotatesWordsBecomesABarrelShifter) {
  constexpr uint32_t kWords = 16;
  std::string body;
  std::string cases;
  std::string arms;
  std::string phis;
  std::string stores;
  for (uint32_t i = 0; i < kWords; ++i) {
    body += fmt::format("%w{0} = OpIAdd %uint %n %uint_{0}\n", i);
    cases += fmt::format(" {0} %case{0}", i);
    arms += fmt::format("\n%case{} = OpLabel\nOpBranch %join", i);
    phis += fmt::format("\n%r{} = OpPhi %uint", i);
    for (uint32_t k = 0; k < kWords; ++k) phis += fmt::format(" %w{} %case{}", (i + k) % kWords, k);
    stores += fmt::format("\nOpStore %out %r{}", i);
  }
  const ir::Function& function =
      Prepare({body + "OpSwitch %n %never" + cases + arms +
               "\n%never = OpLabel\nOpUnreachable\n%join = OpLabel" + phis + stores});
  Flatten();
  EXPECT_EQ(Count(Op::kSelect), kWords * 4);
  EXPECT_THAT(StoredValues(function, 5),
              ElementsAre(10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 5, 6, 7, 8, 9));
}

TEST_F(FlattenBranchesTest, LeavesAnArmThatLoadsOrDivides) {
  for (const char* operation : {"OpLoad %uint %out", "OpUMod %uint %uint_9 %n"}) {
    Prepare({fmt::format(R"(
      %is_zero = OpIEqual %bool %n %uint_0
      OpBranchConditional %is_zero %join %arm
      %arm = OpLabel
      %x = {}
      OpBranch %join
      %join = OpLabel
      %y = OpPhi %uint %x %arm %uint_1 %entry
      OpStore %out %y)",
                         operation)});
    Flatten();
    EXPECT_EQ(Count(Op::kCondBranch), 1) << operation;
  }
}

}  // namespace
}  // namespace clprintf2vk::test

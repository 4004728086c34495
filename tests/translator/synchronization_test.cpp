// LowerOrderings and LowerCollectives, and what the reader keeps for them.

#include <fmt/ranges.h>

#include "tests/translator/pass_fixture.h"
#include "translator/passes/lower_collectives.h"
#include "translator/passes/lower_orderings.h"

namespace clprintf2vk::test {
namespace {

using ir::Op;

class SynchronizationTest : public PassTest {
 protected:
  /// The names of the fences, barriers and atomics that `body` is lowered to.
  std::string Lowered(const std::string& body) {
    const ir::Function& function = Read({body});
    Run(LowerOrderings);
    std::vector<std::string> names;
    function.ForEachInst([&](const ir::Inst* inst) {
      if (inst->op == Op::kFence || inst->op == Op::kBarrier)
        names.emplace_back(ir::Name(inst->op));
      if (inst->op == Op::kAtomic)
        names.emplace_back(spirv::OpName(static_cast<spv::Op>(inst->immediate)));
    });
    return fmt::format("{}", fmt::join(names, " "));
  }
};

// As semantics, 2 is acquire, 4 release and 16 sequentially consistent. As scopes, 1 is the device,
// 2 the work-group and 3 the subgroup.

TEST_F(SynchronizationTest, TheReaderKeepsScopesOrdersAndCollectives) {
  Read({R"(
      %old = OpAtomicIAdd %uint %out %uint_2 %uint_4 %n
      %sum = OpGroupIAdd %uint %uint_2 Reduce %old
      OpStore %out %sum)"});
  const ir::Inst* atomic = All(Op::kAtomic).at(0);
  EXPECT_TRUE(atomic->operands[2]->is(2) && atomic->operands[3]->is(4));
  EXPECT_EQ(Count(Op::kCollective), 1);
  EXPECT_EQ(Count(Op::kBarrier), 0);

  Run(LowerCollectives, library());
  EXPECT_EQ(Count(Op::kCollective), 0);
  EXPECT_GT(Count(Op::kBarrier), 0);
}

TEST_F(SynchronizationTest, AnAtomicGetsTheFencesOfItsOrder) {
  EXPECT_EQ(Lowered("OpAtomicStore %out %uint_1 %uint_0 %n"), "OpAtomicStore");
  EXPECT_EQ(Lowered("OpAtomicStore %out %uint_1 %uint_4 %n"), "fence OpAtomicStore");
  EXPECT_EQ(Lowered("OpAtomicStore %out %uint_1 %uint_16 %n"), "fence OpAtomicExchange fence");
  EXPECT_EQ(Lowered("%x = OpAtomicLoad %uint %out %uint_1 %uint_2"), "OpAtomicLoad fence");
  EXPECT_EQ(Lowered("%x = OpAtomicCompareExchange %uint %out %uint_1 %uint_4 %uint_2 %n %n"),
            "fence OpAtomicCompareExchange fence");
}

TEST_F(SynchronizationTest, AnOrderThatIsChosenAtRunTimeIsTheStrongest) {
  EXPECT_EQ(Lowered("OpAtomicStore %out %uint_1 %n %n"), "fence OpAtomicExchange fence");
}

TEST_F(SynchronizationTest, OnlyASubgroupBarrierOfAWiderScopeGetsFences) {
  EXPECT_EQ(Lowered("OpControlBarrier %uint_3 %uint_3 %n"), "barrier");
  EXPECT_EQ(Lowered("OpControlBarrier %uint_3 %uint_2 %n"), "fence barrier fence");
  EXPECT_EQ(Lowered("OpControlBarrier %uint_2 %uint_1 %n"), "barrier");
}

}  // namespace
}  // namespace clprintf2vk::test

// InlineCalls, Simplify, SplitWideJoins, MakeReducible and Structurize, and the analyses they use.

#include <fmt/core.h>

#include <set>

#include "tests/translator/interpreter.h"
#include "tests/translator/mutation.h"
#include "tests/translator/pass_fixture.h"
#include "translator/ir/frontiers.h"
#include "translator/passes/inline_calls.h"
#include "translator/passes/make_reducible.h"
#include "translator/passes/promote_variables.h"
#include "translator/passes/simplify.h"
#include "translator/passes/split_wide_joins.h"
#include "translator/passes/structurize.h"

namespace clprintf2vk::test {
namespace {

using ir::Op;
using testing::ElementsAre;

class ControlFlowTest : public PassTest {
 protected:
  void Structure() {
    Run(Simplify);
    Run(MakeReducible);
    Run(Structurize);
    Run(Simplify);
  }
};

int SelectionDepth(const ir::Function& function) {
  std::vector<const ir::Block*> open;
  size_t deepest = 0;
  for (const ir::Block* block : function.blocks) {
    if (!open.empty() && open.back() == block) open.pop_back();
    if (block->merge != nullptr) open.push_back(block->merge);
    deepest = std::max(deepest, open.size());
  }
  return static_cast<int>(deepest);
}

TEST_F(ControlFlowTest, InliningJoinsSeveralReturnsOfAStruct) {
  const ir::Function& function = Read(
      {.body = R"(
      %got = OpFunctionCall %pair %split %n
      %second = OpCompositeExtract %uint %got 1
      OpStore %out %second)",
       .globals = "%pair = OpTypeStruct %uint %uint\n %split_type = OpTypeFunction %pair %uint",
       .functions = R"(
      %split = OpFunction %pair None %split_type
      %x = OpFunctionParameter %uint
      %top = OpLabel
      %small = OpULessThan %bool %x %uint_5
      OpBranchConditional %small %low %high
      %low = OpLabel
      %a = OpCompositeConstruct %pair %x %uint_1
      OpReturnValue %a
      %high = OpLabel
      %b = OpCompositeConstruct %pair %uint_1 %x
      OpReturnValue %b
      OpFunctionEnd)"});
  Run(InlineCalls);
  EXPECT_EQ(Count(Op::kCall), 0);
  EXPECT_THAT(StoredValues(function, 3), ElementsAre(1));
  EXPECT_THAT(StoredValues(function, 9), ElementsAre(9));
}

TEST_F(ControlFlowTest, InliningLeavesTheDeviceLibraryAsCalls) {
  Read({R"(
      %x = OpBitcast %float %n
      %y = OpExtInst %float %std sin %x
      OpStore %out %y)"});
  Run(InlineCalls);
  EXPECT_EQ(Count(Op::kCall), 1);
}

TEST_F(ControlFlowTest, SimplifyFollowsConstantBranchesAndSharesValues) {
  const ir::Function& function = Read({R"(
      %always = OpIEqual %bool %uint_3 %uint_3
      %a = OpIMul %uint %n %n
      OpBranchConditional %always %yes %join
      %yes = OpLabel
      %b = OpIMul %uint %n %n
      OpBranch %join
      %join = OpLabel
      %c = OpPhi %uint %b %yes %uint_0 %entry
      %sum = OpIAdd %uint %a %c
      OpStore %out %sum)"});
  Run(Simplify);
  EXPECT_EQ(function.blocks.size(), 1);
  EXPECT_EQ(Count(Op::kMul), 1);
  EXPECT_THAT(StoredValues(function, 5), ElementsAre(50));
}

TEST_F(ControlFlowTest, SimplifyLeavesFloatArithmeticAndVolatileLoads) {
  Read({.body = R"(
      %unused = OpLoad %uint %out Volatile
      %sum = OpFAdd %float %one %one
      OpStore %out %sum)",
        .globals = "%one = OpConstant %float 1"});
  Run(Simplify);
  EXPECT_EQ(Count(Op::kLoad), 1);
  EXPECT_EQ(Count(Op::kFAdd), 1);
}

TEST_F(ControlFlowTest, PlainIfAndLoopGainNoSelector) {
  const ir::Function& function = Read({R"(
      OpBranch %head
      %head = OpLabel
      %i = OpPhi %uint %uint_0 %entry %next %latch
      %more = OpULessThan %bool %i %n
      OpBranchConditional %more %body %done
      %body = OpLabel
      %is_one = OpIEqual %bool %i %uint_1
      OpBranchConditional %is_one %latch %print
      %print = OpLabel
      OpStore %out %i
      OpBranch %latch
      %latch = OpLabel
      %next = OpIAdd %uint %i %uint_1
      OpBranch %head
      %done = OpLabel)"});
  Structure();
  EXPECT_EQ(Count(Op::kPhi), 1) << ir::ToText(function);
  EXPECT_EQ(Count(Op::kSelect), 0);
  EXPECT_THAT(StoredValues(function, 4), ElementsAre(0, 2, 3));
}

TEST_F(ControlFlowTest, ALongElseIfChainStaysShallow) {
  std::string body;
  for (int i = 0; i < 300; ++i) {
    body += fmt::format(R"(
      %c{0} = OpIEqual %bool %n %k{0}
      OpBranchConditional %c{0} %then{0} %else{0}
      %then{0} = OpLabel
      OpStore %out %k{0}
      OpBranch %end
      %else{0} = OpLabel)",
                        i);
  }
  std::string constants;
  for (int i = 0; i < 300; ++i) constants += fmt::format("%k{0} = OpConstant %uint {0}\n", i);
  const ir::Function& function = Read({body + "\nOpBranch %end\n%end = OpLabel", constants});
  Structure();
  EXPECT_LT(SelectionDepth(function), 30);
  EXPECT_THAT(StoredValues(function, 250), ElementsAre(250));
  EXPECT_THAT(StoredValues(function, 300), ElementsAre());
}

TEST_F(ControlFlowTest, ALoopWithManyExitsGrowsInStepWithThem) {
  // Turn `i` adds i to itself once before each exit, and leaves when that sum is n.
  constexpr uint32_t kExits = 200;
  std::string body = R"(
      OpBranch %head
      %head = OpLabel
      %sum0 = OpPhi %uint %uint_1 %entry %next %on200)";
  for (uint32_t i = 1; i <= kExits; ++i) {
    body += fmt::format(R"(
      %sum{0} = OpIAdd %uint %sum{1} %sum0
      %c{0} = OpIEqual %bool %sum{0} %n
      OpBranchConditional %c{0} %exit{0} %on{0}
      %exit{0} = OpLabel
      OpStore %out %sum0
      OpStore %out %sum{1}
      OpReturn
      %on{0} = OpLabel)",
                        i, i - 1);
  }
  const ir::Function& function =
      Read({body + "\n%next = OpIAdd %uint %sum0 %uint_1\nOpBranch %head\n%never = OpLabel"});
  Structure();
  size_t phi_operands = 0;
  for (const ir::Inst* phi : All(Op::kPhi)) phi_operands += phi->operands.size();
  EXPECT_LT(phi_operands, 40 * kExits);
  EXPECT_THAT(StoredValues(function, 5), ElementsAre(1, 4));
  EXPECT_THAT(StoredValues(function, 150), ElementsAre(1, 149));
  EXPECT_THAT(StoredValues(function, 3 * 199), ElementsAre(3, 3 * 198));
}

/// Each block stirs a state, stores it, and jumps where the state says.
struct RandomGraph {
  std::vector<std::vector<size_t>> targets;  ///< None means return.

  explicit RandomGraph(uint32_t seed) {
    std::minstd_rand random(seed + 1);
    targets.resize(2 + random() % 30);
    const uint32_t backward_percent = random() % 50;
    for (size_t i = 0; i + 1 < targets.size(); ++i) {
      constexpr size_t kCounts[] = {0, 1, 1, 2, 2, 2, 2, 2, 2, 3, 5};
      for (size_t k = kCounts[random() % std::size(kCounts)]; k > 0; --k) {
        const bool is_anywhere = random() % 100 < backward_percent;
        const size_t ahead = std::min<size_t>(i + 1 + random() % 4, targets.size() - 1);
        targets[i].push_back(is_anywhere ? random() % targets.size() : ahead);
      }
    }
  }

  /// A long chain, in which every block may also jump to one of a few that are early or late.
  static RandomGraph WithHubs(uint32_t seed) {
    std::minstd_rand random(seed + 1);
    RandomGraph graph(seed);
    graph.targets.assign(150 + random() % 200, {});
    const size_t last = graph.targets.size() - 1;
    const size_t hubs[] = {random() % last, last - 1 - random() % 40};
    for (size_t i = 0; i < last; ++i) {
      graph.targets[i].assign(15, i + 1);
      graph.targets[i].push_back(hubs[random() % 2]);
    }
    return graph;
  }

  std::vector<uint64_t> Trace(uint32_t state, size_t limit) const {
    std::vector<uint64_t> trace;
    for (size_t at = 0; trace.size() < limit;
         at = targets[at][(state >> 16) % targets[at].size()]) {
      trace.push_back(state = state * 1664525 + static_cast<uint32_t>(at % 17));
      if (targets[at].empty()) break;
    }
    return trace;
  }

  KernelText Text() const {
    std::string body = "%state = OpVariable %own_uint Function\nOpStore %state %n\nOpBranch %b0\n";
    for (size_t i = 0; i < targets.size(); ++i) {
      const std::vector<size_t>& to = targets[i];
      body += fmt::format(R"(
        %b{0} = OpLabel
        %old{0} = OpLoad %uint %state
        %scaled{0} = OpIMul %uint %old{0} %multiplier
        %new{0} = OpIAdd %uint %scaled{0} %uint_{1}
        OpStore %state %new{0}
        OpStore %out %new{0}
        %top{0} = OpShiftRightLogical %uint %new{0} %uint_16
        %pick{0} = OpUMod %uint %top{0} %uint_{2}
        %first{0} = OpIEqual %bool %pick{0} %uint_0
      )",
                          i, i % 17, std::max<size_t>(to.size(), 1));
      if (to.empty()) body += "OpReturn";
      if (to.size() == 1) body += fmt::format("OpBranch %b{}", to[0]);
      if (to.size() == 2)
        body += fmt::format("OpBranchConditional %first{} %b{} %b{}", i, to[0], to[1]);
      if (to.size() > 2) body += fmt::format("OpSwitch %pick{} %b{}", i, to[0]);
      for (size_t k = 1; to.size() > 2 && k < to.size(); ++k)
        body += fmt::format(" {} %b{}", k, to[k]);
    }
    return {body + "\n%never = OpLabel", "%multiplier = OpConstant %uint 1664525"};
  }
};

/// By the definition: whether every path to `block` passes `dominator`.
bool IsOnEveryPath(const ir::Function& function, const ir::Block* dominator,
                   const ir::Block* block) {
  std::set<const ir::Block*> seen{dominator};
  for (std::vector<const ir::Block*> work{function.blocks[0]}; !work.empty();) {
    const ir::Block* next = work.back();
    work.pop_back();
    if (!seen.insert(next).second) continue;
    if (next == block) return false;
    work.insert(work.end(), next->successors.begin(), next->successors.end());
  }
  return true;
}

TEST_F(ControlFlowTest, DominatorsAndFrontiersMatchTheirDefinitions) {
  for (uint32_t seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(seed);
    const ir::Function& function = Read(RandomGraph(seed).Text());
    const ir::DominatorTree tree(function);
    ir::Frontiers frontiers(tree);
    for (ir::Block* writer : function.blocks) {
      std::vector<ir::Block*> joins;
      const auto add_frontier = [&](const ir::Block* of) {
        for (ir::Block* block : function.blocks) {
          const auto is_inside = [&](const ir::Block* from) { return tree.Dominates(of, from); };
          if (std::ranges::any_of(block->predecessors, is_inside) &&
              (block == of || !is_inside(block)) && std::ranges::count(joins, block) == 0) {
            joins.push_back(block);
          }
        }
      };
      add_frontier(writer);
      for (size_t done = 0; done != joins.size();) add_frontier(joins[done++]);
      ASSERT_THAT(frontiers.JoinsOf({writer}), testing::UnorderedElementsAreArray(joins));
      for (const ir::Block* block : function.blocks) {
        ASSERT_EQ(tree.Dominates(writer, block), IsOnEveryPath(function, writer, block));
      }
    }
  }
}

TEST_F(ControlFlowTest, RandomGraphsKeepTheirTraceAndValidate) {
  constexpr size_t kLimit = 200;
  for (uint32_t seed = 0; seed < 612; ++seed) {
    SCOPED_TRACE(seed);
    const RandomGraph graph = seed < 600 ? RandomGraph(seed) : RandomGraph::WithHubs(seed);
    const ir::Function& function = Read(graph.Text());
    // Joins are split both with phis and without.
    if (seed % 2 == 0) Run(SplitWideJoins);
    Run(PromoteVariables, true);
    Run(SplitWideJoins);
    for (const ir::Block* block : function.blocks) ASSERT_LT(block->predecessors.size(), 50);
    Run(Simplify);
    const size_t stores = Count(Op::kStore);
    Structure();
    ASSERT_EQ(Count(Op::kStore), stores) << "a block was duplicated or lost";
    for (uint32_t n = 1; n <= 8; ++n) {
      ASSERT_EQ(StoredValues(function, n * 2654435761U, kLimit),
                graph.Trace(n * 2654435761U, kLimit));
    }
    ASSERT_TRUE(LowerStrictly(AssembleKernel(graph.Text()), {.check_bounds = seed % 4 == 0}));
  }
}

}  // namespace
}  // namespace clprintf2vk::test

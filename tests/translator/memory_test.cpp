// The passes that deal with memory, from LowerCopies to PlaceMemory.

#include "tests/translator/interpreter.h"
#include "tests/translator/pass_fixture.h"
#include "translator/checks/add_checks.h"
#include "translator/passes/join_accesses.h"
#include "translator/passes/lower_copies.h"
#include "translator/passes/place_memory.h"
#include "translator/passes/promote_constants.h"
#include "translator/passes/promote_variables.h"
#include "translator/passes/simplify.h"
#include "translator/passes/split_accesses.h"
#include "translator/quirks/promote_arrays.h"

namespace clprintf2vk::test {
namespace {

using ir::Op;
using testing::Each;
using testing::ElementsAre;

class MemoryTest : public PassTest {
 protected:
  void Place(const TranslateOptions& options = {}) {
    ProgramData program_data(reflection);
    Run(SplitAccesses);
    Run(PlaceMemory, program_data, options);
    Run(Simplify);
  }

  Reflection reflection;
};

TEST_F(MemoryTest, AShortCopyIsUnrolledAndSplitByTheWeakerAlignment) {
  Read({R"(
      %from = OpPtrAccessChain %global_uint %out %ulong_8
      OpCopyMemorySized %out %from %ulong_7 Aligned 8 Aligned 2)"});
  Run(UnrollShortCopies);
  Run(SplitAccesses);
  EXPECT_EQ(Count(Op::kCopy), 0);
  EXPECT_THAT(AccessBits(Op::kLoad), ElementsAre(16, 16, 16, 8));
}

TEST_F(MemoryTest, ACopyOfUnknownLengthBecomesLoops) {
  Read({"OpCopyMemorySized %out %out %n Aligned 4"});
  Run(UnrollShortCopies);
  EXPECT_EQ(Count(Op::kCopy), 1);
  Run(LowerCopies);
  EXPECT_EQ(Count(Op::kCopy), 0);
  EXPECT_GT(Count(Op::kPhi), 0);
  EXPECT_THAT(AccessBits(Op::kStore), testing::Contains(8));
}

TEST_F(MemoryTest, ALongCopyIsUnrolledOnlyIfBothEndsLeaveMemory) {
  const auto read = [&](const std::string& index) -> const ir::Function& {
    return Read({.body = R"(
        %from = OpVariable %own_words Function
        %to = OpVariable %own_words Function
        %written = OpAccessChain %own_uint %from )" +
                         index + R"(
        OpStore %written %n
        OpCopyMemorySized %to %from %ulong_800 Aligned 4
        %copied = OpAccessChain %own_uint %to %uint_9
        %value = OpLoad %uint %copied
        OpStore %out %value)",
                 .globals = R"(
        %ulong_200 = OpConstant %ulong 200
        %ulong_800 = OpConstant %ulong 800
        %words = OpTypeArray %uint %ulong_200
        %own_words = OpTypePointer Function %words)"});
  };
  const ir::Function& function = read("%uint_9");
  Run(UnrollShortCopies);
  Run(PromoteVariables, true);
  EXPECT_EQ(Count(Op::kCopy) + Count(Op::kLoad), 0);
  EXPECT_THAT(StoredValues(function, 41), ElementsAre(41));

  read("%n");
  Run(UnrollShortCopies);
  EXPECT_EQ(Count(Op::kCopy), 1);
}

TEST_F(MemoryTest, APunnedVariableIsPromotedInSlices) {
  const ir::Function& function = Read({R"(
      %word = OpVariable %own_uint Function
      OpStore %word %n
      %bytes = OpBitcast %own_uchar %word
      %second = OpPtrAccessChain %own_uchar %bytes %ulong_1
      %seven = OpUConvert %uchar %uint_7
      OpStore %second %seven
      %result = OpLoad %uint %word
      OpStore %out %result)"});
  Run(PromoteVariables, false);
  EXPECT_EQ(Count(Op::kLoad), 0);
  EXPECT_THAT(StoredValues(function, 0x11223344), ElementsAre(0x11220744));
}

constexpr const char* kIndexedArray = R"(
      %array = OpVariable %own_uint4 Function
      %first = OpAccessChain %own_uint %array %uint_0
      %chosen = OpAccessChain %own_uint %array %n
      %value = OpLoad %uint %chosen
      OpStore %out %value
)";

TEST_F(MemoryTest, AnIndexedOrOverrunVariableStaysInMemory) {
  ir::Function& indexed = Read({kIndexedArray});
  EXPECT_FALSE(PromoteVariables(indexed, true));
  ir::Function& overrun = Read({R"(
      %array = OpVariable %own_uint4 Function
      %past = OpAccessChain %own_uint %array %uint_4
      OpStore %past %n)"});
  EXPECT_FALSE(PromoteVariables(overrun, true));
}

TEST_F(MemoryTest, ATableWrittenOnceMovesToProgramScope) {
  Read({kIndexedArray + std::string("OpStore %first %uint_9")});
  Run(PromoteConstants);
  Place();
  EXPECT_EQ(Count(Op::kStore), 1);
  ASSERT_EQ(reflection.program_variables.size(), 1);
  EXPECT_EQ(reflection.program_variables[0].size, 16);
  EXPECT_THAT(reflection.program_variables[0].initializer, ElementsAre(9));
}

TEST_F(MemoryTest, ATableThatChangesStaysPrivate) {
  for (const char* writes : {"OpStore %first %n", "OpStore %first %uint_1\nOpStore %first %uint_2",
                             "OpStore %first %uint_1\nOpStore %chosen %uint_1"}) {
    EXPECT_FALSE(PromoteConstants(Read({kIndexedArray + std::string(writes)}))) << writes;
  }
}

TEST_F(MemoryTest, AnArrayIsIndexedByThePlainIndex) {
  const ir::Function& function = Read({kIndexedArray});
  Place();
  const ir::Inst* load = All(Op::kLoad).at(0);
  ASSERT_NE(load->variable, nullptr);
  EXPECT_EQ(load->variable->element_size, 4);
  EXPECT_EQ(load->operands[0], function.parameters[1]);
}

TEST_F(MemoryTest, AGenericAccessTestsTheTagOnlyIfSeveralSpacesRemain) {
  const std::string pointers = R"(
      %own = OpVariable %own_uint Function
      %a = OpPtrCastToGeneric %generic_uint %own
      %b = OpPtrCastToGeneric %generic_uint %shared
      %which = OpIEqual %bool %n %uint_0
      %either = OpSelect %generic_uint %which %a %b
  )";
  const std::string shared = "%shared = OpVariable %local_uint Workgroup";
  Read({pointers + "OpStore %b %n", shared});
  Place();
  EXPECT_EQ(Count(Op::kCondBranch), 0);
  Read({pointers + "OpStore %either %n", shared});
  Place();
  EXPECT_EQ(Count(Op::kCondBranch), 1);
  EXPECT_EQ(Count(Op::kStore), 2);
}

TEST_F(MemoryTest, ALocalByteIsStoredWithoutLosingItsNeighbours) {
  const KernelText text{R"(
      %bytes = OpBitcast %local_uchar %shared
      %at = OpPtrAccessChain %local_uchar %bytes %n
      %byte = OpUConvert %uchar %n
      OpStore %at %byte)",
                        "%shared = OpVariable %local_uint4 Workgroup"};
  Read(text);
  Place();
  EXPECT_THAT(AccessBits(Op::kStore), ElementsAre(8));
  Read(text);
  Place({.narrow_types = false});
  EXPECT_EQ(Count(Op::kStore), 0);
  EXPECT_THAT(AccessBits(Op::kAtomic), ElementsAre(32, 32));
}

TEST_F(MemoryTest, AnArrayThatIsDeclaredAsOnePointerGetsItsLifetimesSize) {
  Read({R"(
      %pointers = OpVariable %own_pointer Function
      OpLifetimeStart %pointers 24
      %chosen = OpInBoundsPtrAccessChain %own_pointer %pointers %n
      OpStore %chosen %out)",
        "%own_pointer = OpTypePointer Function %global_uint"});
  Place();
  EXPECT_EQ(All(Op::kStore).at(0)->variable->size, 24);
}

TEST_F(MemoryTest, APhiOfOneAddressKeepsNoVariableInMemory) {
  const auto promotes = [&](const std::string& second_index) {
    Read({R"(
      %array = OpVariable %own_uint4 Function
      %is_zero = OpIEqual %bool %n %uint_0
      OpBranchConditional %is_zero %left %right
      %left = OpLabel
      %a = OpAccessChain %own_uint %array %ulong_2
      OpBranch %join
      %right = OpLabel
      %b = OpAccessChain %own_uint %array )" +
          second_index + R"(
      OpBranch %join
      %join = OpLabel
      %either = OpPhi %own_uint %a %left %b %right
      OpStore %either %n)"});
    Run(Simplify);
    Run(PromoteVariables, true);
    return Count(Op::kStore) == 0;
  };
  EXPECT_TRUE(promotes("%ulong_2"));
  EXPECT_FALSE(promotes("%ulong_3"));
}

TEST_F(MemoryTest, AShortIndexedArrayMovesIntoRegisters) {
  const auto text = [](int length) -> KernelText {
    return {R"(
      %array = OpVariable %own_array Function
      %first = OpAccessChain %own_uint %array %uint_0
      %last = OpAccessChain %own_uint %array %uint_4
      %chosen = OpAccessChain %own_uint %array %n
      OpStore %first %uint_7
      OpStore %last %uint_8
      %old = OpLoad %uint %chosen
      OpStore %chosen %uint_9
      %new = OpLoad %uint %last
      OpStore %out %old
      OpStore %out %new)",
            "%length = OpConstant %uint " + std::to_string(length) +
                "\n%words = OpTypeArray %uint %length\n%own_array = OpTypePointer Function %words"};
  };
  const ir::Function& function = Read(text(5));
  Place();
  Run(PromoteArrays);
  ASSERT_EQ(Count(Op::kLoad), 0);
  EXPECT_THAT(StoredValues(function, 0), ElementsAre(7, 8));
  EXPECT_THAT(StoredValues(function, 4), ElementsAre(8, 9));
  Read(text(100));
  Place();
  Run(PromoteArrays);
  EXPECT_EQ(Count(Op::kLoad), 2);
}

TEST_F(MemoryTest, NeighboursAreJoinedUnlessAStoreComesBetween) {
  const std::string first =
      "%next = OpPtrAccessChain %global_uint %out %ulong_1\n%a = OpLoad %uint %out\n";
  const std::string second = "%b = OpLoad %uint %next\nOpStore %out %b\nOpStore %next %a\n";
  Read({first + second});
  Place();
  Run(JoinAccesses, false);
  EXPECT_EQ(Count(Op::kLoad), 1);
  EXPECT_EQ(Count(Op::kStore), 1);
  Read({first + "OpStore %next %n\n" + second});
  Place();
  Run(JoinAccesses, false);
  EXPECT_EQ(Count(Op::kLoad), 2);
}

TEST_F(MemoryTest, OnlyAlignedWordsAreJoinedInPairs) {
  const auto swap = [](const std::string& align) {
    return "%next = OpPtrAccessChain %global_uint %out %ulong_1\n%a = OpLoad %uint %out Aligned " +
           align + "\n%b = OpLoad %uint %next\nOpStore %out %b Aligned " + align +
           "\nOpStore %next %a\n";
  };
  for (const auto& [align, bits] : {std::pair("8", 64), std::pair("4", 32)}) {
    Read({swap(align)});
    Place();
    Run(JoinAccesses, true);
    EXPECT_EQ(AccessBits(Op::kLoad), std::vector{bits});
    EXPECT_EQ(AccessBits(Op::kStore), std::vector{bits});
  }
}

TEST_F(MemoryTest, ChecksSkipWhatIsKnownToBeInBounds) {
  Read({std::string(R"(
      OpLine %file 7 0)") +
        kIndexedArray + "OpLine %file 8 0\nOpStore %first %n"});
  Kernel kernel;
  Run(AddChecks, kernel, TranslateOptions{.check_bounds = true});
  ASSERT_EQ(kernel.checked_variables.size(), 1);
  EXPECT_EQ(kernel.checked_variables[0].size, 16);
  ASSERT_EQ(kernel.checked_accesses.size(), 2);
  EXPECT_FALSE(kernel.checked_accesses[0].writes);
  EXPECT_THAT(
      kernel.checked_accesses,
      Each(testing::Field(&CheckedAccess::location, testing::Field(&SourceLocation::line, 7))));
  EXPECT_EQ(Count(Op::kMarker), 1);
}

}  // namespace
}  // namespace clprintf2vk::test

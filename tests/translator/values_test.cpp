// The passes that deal with values: printf, conversions, zeros, widths and the launch.

#include <fmt/core.h>

#include "clprintf2vk/translate.h"
#include "tests/translator/interpreter.h"
#include "tests/translator/pass_fixture.h"
#include "translator/passes/lower_float_conversions.h"
#include "translator/passes/lower_printf.h"
#include "translator/passes/widen_integers.h"
#include "translator/quirks/hide_zeros.h"
#include "translator/quirks/split_wide_compares.h"
#include "translator/quirks/split_wide_shifts.h"

namespace clprintf2vk::test {
namespace {

using ir::Op;
using testing::Contains;
using testing::ElementsAre;
using testing::Not;
using Kind = PrintOperand::Kind;

using ValuesTest = PassTest;

/// Declares the constant string %NAME.
std::string String(const std::string& name, std::string_view text) {
  std::string lines = fmt::format("%{}_size = OpConstant %uint {}\n", name, text.size() + 1);
  std::string characters;
  for (size_t i = 0; i <= text.size(); ++i) {
    lines +=
        fmt::format("%{}_{} = OpConstant %uchar {}\n", name, i, i < text.size() ? int{text[i]} : 0);
    characters += fmt::format(" %{}_{}", name, i);
  }
  return lines + fmt::format(R"(
      %{0}_type = OpTypeArray %uchar %{0}_size
      %{0}_pointer = OpTypePointer UniformConstant %{0}_type
      %{0}_text = OpConstantComposite %{0}_type {1}
      %{0} = OpVariable %{0}_pointer UniformConstant %{0}_text
  )",
                             name, characters);
}

TEST_F(ValuesTest, APromotedFloatIsSentAsAFloatAndSurplusOperandsNotAtAll) {
  Read({R"(
      %x = OpBitcast %float %n
      %wide = OpFConvert %double %x
      %r = OpExtInst %uint %std printf %format %wide %n)",
        String("format", "%f")});
  PrintSites prints;
  Run(LowerPrintf, prints);
  ASSERT_EQ(prints.sites.size(), 1);
  ASSERT_EQ(prints.sites[0].operands.size(), 1);
  EXPECT_EQ(prints.sites[0].operands[0].bits, 32);
  EXPECT_EQ(Count(Op::kPrintf), 0);
}

TEST_F(ValuesTest, ChosenFormatsAndStringsAreResolvedWithoutReadingMemory) {
  Read({R"(
      %which = OpIEqual %bool %n %uint_0
      %format = OpSelect %a_pointer %which %a %b
      %r = OpExtInst %uint %std printf %format %format)",
        String("a", "a%s") + String("b", "b%s")});
  PrintSites prints;
  Run(LowerPrintf, prints);
  ASSERT_EQ(prints.sites.size(), 2);
  EXPECT_EQ(prints.sites[1].format, "b%s");
  EXPECT_THAT(prints.sites[0].operands[0].strings, ElementsAre("a%s", "b%s"));
  EXPECT_EQ(Count(Op::kLoad), 0);
}

TEST_F(ValuesTest, AStringInABufferIsCopied) {
  Read({"%r = OpExtInst %uint %std printf %format %out", String("format", "%s")});
  PrintSites prints;
  Run(LowerPrintf, prints);
  EXPECT_EQ(prints.sites.at(0).operands.at(0).kind, Kind::kCopiedString);
  EXPECT_THAT(AccessBits(Op::kLoad), testing::AllOf(Not(testing::IsEmpty()), testing::Each(8)));
}

TEST_F(ValuesTest, OnlyComputingInDoubleNeedsFloat64) {
  const auto features = [](const char* use) {
    const KernelText text{fmt::format(R"(
        %x = OpBitcast %float %n
        %wide = OpFConvert %double %x
        %result = {}
        OpStore %out %result)",
                                      use)};
    return Translate(AssembleKernel(text)).reflection.kernels.at(0).features;
  };
  EXPECT_THAT(features("OpFNegate %double %wide"), Not(Contains("shaderFloat64")));
  EXPECT_THAT(features("OpFMul %double %wide %wide"), Contains("shaderFloat64"));
}

TEST_F(ValuesTest, OnlyARoundedConversionGoesToTheLibrary) {
  Read({.body = "%plain = OpConvertSToF %float %n\n%rounded = OpConvertSToF %float %n",
        .decorations = "OpDecorate %rounded FPRoundingMode RTN"});
  Run(LowerFloatConversions, library());
  EXPECT_EQ(Count(Op::kSToF), 1);
  EXPECT_EQ(Count(Op::kCall), 1);
}

TEST_F(ValuesTest, AZeroIsHiddenFromArithmeticButNotFromComparisons) {
  Read({R"(
      %x = OpBitcast %float %n
      %quotient = OpFDiv %float %x %zero
      %less = OpFOrdLessThan %bool %x %zero)",
        "%zero = OpConstant %float 0"});
  Run(HideZeros);
  EXPECT_FALSE(All(Op::kFDiv).at(0)->operands[1]->is_constant());
  EXPECT_TRUE(All(Op::kFLt).at(0)->operands[1]->is_constant());
}

TEST_F(ValuesTest, WidenedIntegersKeepTheirSignsAndWrap) {
  const ir::Function& function = Read({R"(
      %x = OpUConvert %i24 %n
      %seven = OpUConvert %i24 %uint_7
      %rest = OpSRem %i24 %x %seven
      %a = OpSConvert %uint %rest
      OpStore %out %a
      %square = OpIMul %i24 %x %x
      %b = OpUConvert %uint %square
      OpStore %out %b
      %halved = OpShiftRightArithmetic %i24 %x %uint_1
      %c = OpSConvert %ulong %halved
      OpStore %out %c)",
                                       "%i24 = OpTypeInt 24 0"});
  Run(WidenIntegers);
  function.ForEachInst([](const ir::Inst* inst) { EXPECT_EQ(inst->bits % 32, 0); });
  EXPECT_THAT(StoredValues(function, 0xABFFFF9C),  // -100 in the low 24 bits
              ElementsAre(uint32_t(-2), 10000, uint64_t(-50)));
}

TEST_F(ValuesTest, ALongShiftWorksOnTheHighWord) {
  const ir::Function& function =
      Read({R"(
      %long = OpSConvert %ulong %n
      %product = OpIMul %ulong %long %factor
      %logical = OpShiftRightLogical %ulong %product %distance
      OpStore %out %logical
      %arithmetic = OpShiftRightArithmetic %ulong %product %distance
      OpStore %out %arithmetic)",
            "%factor = OpConstant %ulong 0x123456789abcd\n%distance = OpConstant %uint 35"});
  EXPECT_EQ(All(Op::kLShr).at(0)->bits, 32);
  constexpr int64_t kProduct = -77 * int64_t{0x123456789abcd};
  EXPECT_THAT(
      StoredValues(function, static_cast<uint32_t>(-77)),
      ElementsAre(static_cast<uint64_t>(kProduct) >> 35, static_cast<uint64_t>(kProduct >> 35)));
}

TEST_F(ValuesTest, ALongShiftBy31IsMadeFromWords) {
  const ir::Function& function = Read({R"(
      %long = OpSConvert %ulong %n
      %shifted = OpShiftLeftLogical %ulong %long %distance
      OpStore %out %shifted)",
                                       "%distance = OpConstant %uint 31"});
  Run(SplitWideShifts);
  EXPECT_EQ(All(Op::kShl).at(0)->bits, 32);
  EXPECT_THAT(StoredValues(function, static_cast<uint32_t>(-3)),
              ElementsAre(static_cast<uint64_t>(-6442450944)));
}

TEST_F(ValuesTest, WideValuesAreComparedWordByWordExceptToEndALoop) {
  const ir::Function& function = Read({R"(
      %a = OpSConvert %ulong %n
      %b = OpShiftLeftLogical %ulong %a %ulong_1
      %greater = OpUGreaterThan %bool %a %b
      OpBranch %turn
      %turn = OpLabel
      %i = OpPhi %ulong %ulong_0 %entry %next %turn
      %next = OpIAdd %ulong %i %ulong_1
      %again = OpULessThan %bool %next %ulong_9
      OpBranchConditional %again %turn %done
      %done = OpLabel
      %difference = OpISub %ulong %a %b
      %result = OpSelect %ulong %greater %difference %ulong_0
      OpStore %out %result)"});
  Run(SplitWideCompares);
  EXPECT_EQ(
      std::ranges::count(All(Op::kULt), 64, [](ir::Value less) { return less->operands[0]->bits; }),
      1);
  EXPECT_THAT(StoredValues(function, 5), ElementsAre(0));
  EXPECT_THAT(StoredValues(function, static_cast<uint32_t>(-5)), ElementsAre(5));
  EXPECT_THAT(StoredValues(function, 0x80000000), ElementsAre(0x80000000));
}

TEST_F(ValuesTest, WideIntegersCarryAcrossLimbs) {
  const ir::Function& function = Read({R"(
      %long = OpSConvert %ulong %n
      %x = OpUConvert %i128 %long
      %square = OpIMul %i128 %x %x
      %distance = OpUConvert %i128 %sixty
      %shifted = OpShiftRightLogical %i128 %square %distance
      %result = OpUConvert %ulong %shifted
      OpStore %out %result)",
                                       "%i128 = OpTypeInt 128 0\n%sixty = OpConstant %uint 60"});
  const auto x = static_cast<uint64_t>(-12345);
  EXPECT_THAT(StoredValues(function, static_cast<uint32_t>(x)),
              ElementsAre(static_cast<uint64_t>(static_cast<__uint128_t>(x) * x >> 60)));
}

TEST_F(ValuesTest, TheLaunchHoldsOnlyWhatTheKernelReads) {
  const Kernel kernel =
      Translate(AssembleKernel({.body = R"(
      %sizes = OpLoad %ulong3 %size
      %y = OpCompositeExtract %ulong %sizes 1
      OpStore %out %y)",
                                .globals = R"(
      %ulong3 = OpTypeVector %ulong 3
      %input = OpTypePointer Input %ulong3
      %size = OpVariable %input Input)",
                                .decorations = "OpDecorate %size BuiltIn GlobalSize"}))
          .reflection.kernels.at(0);
  ASSERT_EQ(kernel.launch_fields.size(), 1);
  EXPECT_EQ(kernel.launch_fields[0].kind, LaunchField::Kind::kGlobalSize);
  EXPECT_EQ(kernel.launch_fields[0].dimension, 1);
  EXPECT_EQ(kernel.argument_block_offset, 8);
  EXPECT_EQ(kernel.push_constant_size, 8 + 8 + 4);
}

}  // namespace
}  // namespace clprintf2vk::test

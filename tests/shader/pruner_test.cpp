#include "translator/spirv/pruner.h"

#include <gmock/gmock.h>

#include "clprintf2vk/error.h"
#include "runner/compile/source.h"
#include "translator/validation/validate.h"

namespace clprintf2vk::spirv {
namespace {

using spv::Op;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

/// Everything named `idle_*` is of no use to the entry point `first`.
Words TwoEntryPoints() {
  return Assemble(R"(
    OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %first "first" %counter %idle_id
    OpEntryPoint GLCompute %idle_second "idle_second" %counter
    OpExecutionMode %first LocalSize 1 1 1
    OpExecutionMode %idle_second LocalSize 77 1 1
    OpName %helper "helper"
    OpName %watched "watched"
    OpName %idle_id "idle_id"
    OpName %idle_x "idle_x"
    OpName %idle_second "idle_second"
    OpName %idle_local "idle_local"
    OpDecorate %idle_id BuiltIn GlobalInvocationId
    OpDecorate %idle_local RelaxedPrecision
    %void = OpTypeVoid
    %function = OpTypeFunction %void
    %uint = OpTypeInt 32 0
    %uint3 = OpTypeVector %uint 3
    %input = OpTypePointer Input %uint3
    %private = OpTypePointer Private %uint
    %one = OpConstant %uint 1
    %idle_id = OpVariable %input Input
    %counter = OpVariable %private Private
    %first = OpFunction %void None %function
    %1 = OpLabel
    %2 = OpLoad %uint3 %idle_id
    %idle_x = OpCompositeExtract %uint %2 0
    %watched = OpLoad %uint %counter Volatile
    %3 = OpFunctionCall %void %helper
    OpReturn
    OpFunctionEnd
    %helper = OpFunction %void None %function
    %4 = OpLabel
    %5 = OpIAdd %uint %one %one
    OpStore %counter %5
    OpReturn
    OpFunctionEnd
    %idle_second = OpFunction %void None %function
    %6 = OpLabel
    %idle_local = OpLoad %uint %counter
    OpStore %counter %idle_local
    OpReturn
    OpFunctionEnd)",
                  "two.spvasm");
}

void RemoveSecondEntryPoint(Pruner& pruner) {
  pruner.RemoveIf([](const Instruction& inst) {
    return inst.op() == Op::OpEntryPoint && inst.String(3) == "idle_second";
  });
}

std::string ValidText(const Pruner& pruner) {
  const Words words = pruner.Assemble();
  EXPECT_EQ(validation::FindViolationInWhole(words), std::nullopt);
  return Disassemble(words);
}

TEST(PrunerTest, ChangesNothingUnasked) {
  const Words words = TwoEntryPoints();
  const ModuleIndex module(words);
  EXPECT_EQ(Pruner(module).Assemble(), words);
}

TEST(PrunerTest, AFunctionTakesItsBodyAndItsAnnotationsAlong) {
  const Words words = TwoEntryPoints();
  const ModuleIndex module(words);
  Pruner pruner(module);
  RemoveSecondEntryPoint(pruner);
  pruner.RemoveDefinition(module[Section::kEntryPoints][1][2]);
  EXPECT_THAT(ValidText(pruner),
              AllOf(HasSubstr("idle_x"), Not(HasSubstr("idle_second")), Not(HasSubstr("77")),
                    Not(HasSubstr("idle_local")), Not(HasSubstr("RelaxedPrecision"))));
}

TEST(PrunerTest, KeepsWhatIsNeededAndNothingElse) {
  const Words words = TwoEntryPoints();
  const ModuleIndex module(words);
  Pruner pruner(module);
  RemoveSecondEntryPoint(pruner);
  pruner.RemoveUnneeded(Uses(module));
  EXPECT_THAT(ValidText(pruner),
              AllOf(HasSubstr("helper"), HasSubstr("OpIAdd"), HasSubstr("watched"),
                    Not(HasSubstr("idle")), Not(HasSubstr("OpTypeVector"))));
}

TEST(PrunerTest, NeedsNoGrammarToOverestimate) {
  Words words = TwoEntryPoints();
  constexpr auto kUnknown = static_cast<Op>(0xFFF0);
  Append(words, kUnknown, {});
  const ModuleIndex module(words);
  EXPECT_THROW(Uses{module}, Error);

  Pruner pruner(module);
  pruner.RemoveIf([&](const Instruction& inst) { return inst.op() == kUnknown; });
  pruner.RemoveUnneeded(Uses::Overestimate(module));
  EXPECT_THAT(ValidText(pruner), AllOf(HasSubstr("helper"), Not(HasSubstr("idle_x"))));
}

}  // namespace
}  // namespace clprintf2vk::spirv

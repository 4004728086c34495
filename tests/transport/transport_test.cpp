#include <fmt/core.h>
#include <gmock/gmock.h>

#include "clprintf2vk/exact_text.h"
#include "clprintf2vk/stream.h"
#include "clprintf2vk/translate.h"
#include "runner/compile/source.h"
#include "translator/transport/keep_entry_point.h"
#include "translator/validation/validate.h"

namespace clprintf2vk::transport {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

/// Two entry points that print, of which only `wide` uses doubles.
Translation TwoShaders() {
  return Translate(Assemble(R"(
    OpCapability Shader
    OpCapability Float64
    OpExtension "SPV_KHR_non_semantic_info"
    %debug = OpExtInstImport "NonSemantic.DebugPrintf"
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %narrow "narrow"
    OpEntryPoint GLCompute %wide "wide"
    OpExecutionMode %narrow LocalSize 8 1 1
    OpExecutionMode %wide LocalSize 4 1 1
    %numbers = OpString "%u %u"
    %real = OpString "%f"
    OpName %narrow "a_name"
    %void = OpTypeVoid
    %function = OpTypeFunction %void
    %uint = OpTypeInt 32 0
    %double = OpTypeFloat 64
    %seven = OpConstant %uint 7
    %half = OpConstant %double 0.5
    %narrow = OpFunction %void None %function
    %1 = OpLabel
    %2 = OpExtInst %void %debug 1 %numbers %seven %seven
    %3 = OpExtInst %void %debug 1 %numbers %seven %seven
    OpReturn
    OpFunctionEnd
    %wide = OpFunction %void None %function
    %4 = OpLabel
    %sum = OpFAdd %double %half %half
    %5 = OpExtInst %void %debug 1 %real %sum
    OpReturn
    OpFunctionEnd)",
                            "two.spvasm"));
}

TEST(KeepEntryPoint, DropsAllThatTheKernelDoesNotReach) {
  const Translation translation = TwoShaders();
  const auto keep = [&](size_t kernel) {
    const spirv::Words kept =
        KeepEntryPoint(translation.module, translation.reflection.kernels[kernel]);
    EXPECT_EQ(validation::FindViolationInWhole(kept), std::nullopt);
    return Disassemble(kept);
  };
  EXPECT_THAT(keep(0), AllOf(HasSubstr("LocalSize 8 1 1"), Not(HasSubstr("wide")),
                             Not(HasSubstr("Float64")), Not(HasSubstr("OpName")),
                             Not(HasSubstr("OpString")), Not(HasSubstr("DebugPrintf"))));
  EXPECT_THAT(keep(1), AllOf(HasSubstr("Float64"), Not(HasSubstr("narrow"))));
}

TEST(KernelCode, IsValidForEveryCombinationOfOptions) {
  const Translation translation = TwoShaders();
  const Kernel& kernel = translation.reflection.kernels[0];
  const KernelCode code(translation.module, kernel);
  for (uint32_t bits = 0; bits < 64; ++bits) {
    const StreamOptions options{.work_items = (bits & 1) != 0,
                                .filter = (bits & 2) != 0,
                                .has_ring = (bits & 4) != 0,
                                .has_spill = (bits & 8) != 0,
                                .uses_layer = (bits & 16) != 0,
                                .shared_lanes = (bits & 32) != 0 ? 16U : 1U};
    const spirv::Words words = code.ForDevice(kernel, {}, options).words;
    ASSERT_EQ(validation::FindViolationInWhole(words), std::nullopt) << Disassemble(words);
    EXPECT_EQ(Disassemble(words).find("DebugPrintf") != std::string::npos, options.uses_layer);
  }
}

KernelShape ShapeOf(std::string_view body) {
  const Translation translation = Translate(CompileGlsl(fmt::format(R"(#version 450
    #extension GL_EXT_debug_printf : require
    layout(binding = 0) buffer B {{ int n; }};
    void twice() {{ debugPrintfEXT("%d", n); debugPrintfEXT("%d %d", n, n); }}
    void main() {{ {} }})",
                                                                    body),
                                                        "shape.comp")
                                                .words);
  return KernelCode(translation.module, translation.reflection.kernels[0]).shape();
}

TEST(KernelCode, BoundsWhatAWorkItemPrintsUnlessThatIsInALoop) {
  // Records of 2 and 3 words, the second padded to a pair.
  const KernelShape shape = ShapeOf("twice(); while (n > 9) --n; if (n > 0) twice();");
  ASSERT_TRUE(shape.bound);
  EXPECT_EQ(shape.bound->calls, 4);
  EXPECT_EQ(shape.bound->words, 12);
  EXPECT_FALSE(ShapeOf("while (n > 9) { --n; twice(); }").bound);
  EXPECT_FALSE(ShapeOf("for (; n > 9; twice()) --n;").bound);
  EXPECT_FALSE(ShapeOf("do { debugPrintfEXT(\"x\"); } while (--n > 0);").bound);
}

TEST(KernelCode, KnowsWhetherWorkItemsPrintAlike) {
  EXPECT_FALSE(ShapeOf("twice(); if (n > 0) --n; twice();").prints_in_branches);
  EXPECT_TRUE(ShapeOf("twice(); if (n > 0) twice();").prints_in_branches);
  EXPECT_TRUE(ShapeOf("if (n > 0) debugPrintfEXT(\"x\");").prints_in_branches);
  EXPECT_TRUE(ShapeOf("if (n > 0) return; twice();").prints_in_branches);
}

TEST(PrepareExactText, NeedsNoDescriptorOrCapability) {
  const Translation translation = TwoShaders();
  const spirv::Words words =
      PrepareExactText(translation.module, translation.reflection.kernels[0]);
  EXPECT_EQ(validation::FindViolationInWhole(words), std::nullopt);
  EXPECT_THAT(Disassemble(words), AllOf(HasSubstr("DebugPrintf"), Not(HasSubstr("DescriptorSet")),
                                        Not(HasSubstr("Int64"))));
}

TEST(PacketReceiver, PlacesTheWordsOfActiveLanesOnly) {
  std::array<uint32_t, 6> stream{};
  PacketReceiver receiver(stream);
  // Lanes 1 and 2 of four have two words each, for position 1. Lane 2 is in slot 1 ^ 2.
  receiver.Receive("framing | clprintf2vk/64:6000200000001,b0000000a,ff,ff,d0000000c; more");
  EXPECT_THAT(stream, ElementsAre(0, 0xA, 0xB, 0xC, 0xD, 0));
  EXPECT_EQ(receiver.messages(), 1);
}

TEST(PacketReceiver, IgnoresDamagedMessages) {
  std::array<uint32_t, 4> stream{};
  PacketReceiver receiver(stream);
  std::string endless = "clprintf2vk/64:1000200000000";
  for (int i = 0; i < 100; ++i) endless += ",1";
  for (const std::string& text : std::vector<std::string>{
           "", "clprintf2vk/64:", "clprintf2vk/64:1000200000000;", "clprintf2vk/64:1000200000000,1",
           "clprintf2vk/64:1000200000003,1;", "clprintf2vk/64:10002ffffffff,1;",
           "clprintf2vk/64:1000000000000,1;", "clprintf2vk/64:1ffff00000000,1;", endless + ";"}) {
    receiver.Receive(text);
  }
  EXPECT_THAT(stream, Each(0));
}

TEST(MessageDecoder, JoinsPiecesBySenderAndDropsRecordsWithGaps) {
  Reflection reflection;
  reflection.sites.push_back(
      {.format = "<%s>", .operands = {{.kind = PrintOperand::Kind::kCopiedString, .bits = 64}}});
  MessageDecoder decoder(reflection);
  std::string text;
  const auto decode = [&](std::string_view words) {
    return decoder.Decode(fmt::format("clprintf2vk/32:{};", words), [&](const Message& message) {
      text += fmt::format("{}{}", (*message.work_item)[0], message.text);
    });
  };
  EXPECT_TRUE(decode("1,0,0,80000002,c5000000,2"));
  EXPECT_TRUE(decode("2,0,0,80000002,c5000000,1"));
  EXPECT_TRUE(decode("3,0,0,80000004,c5000000,9"));
  EXPECT_TRUE(decode("2,0,0,0,7a,0"));
  EXPECT_TRUE(decode("3,0,0,0,21,0"));
  EXPECT_TRUE(decode("1,0,0,0,6968,0"));
  EXPECT_EQ(text, "2<z>1<hi>");
  EXPECT_FALSE(decoder.Decode("some other message", nullptr));
}

}  // namespace
}  // namespace clprintf2vk::transport

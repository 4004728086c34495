#include <fmt/core.h>
#include <gmock/gmock.h>

#include "clprintf2vk/exact_text.h"
#include "clprintf2vk/translate.h"
#include "runner/compile/source.h"
#include "translator/transport/keep_entry_point.h"
#include "translator/transport/stream.h"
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

TEST(AttachStream, LeavesAValidModuleForEveryCombinationOfOptions) {
  const Translation translation = TwoShaders();
  const spirv::Words kept = KeepEntryPoint(translation.module, translation.reflection.kernels[0]);
  for (const Route route : {Route::kBuffer, Route::kLayer, Route::kBoth}) {
    for (const LoopProbe probe : {LoopProbe::kNone, LoopProbe::kAtEnd, LoopProbe::kAtEveryRecord}) {
      for (uint32_t bits = 0; bits < 8; ++bits) {
        spirv::Editor module(kept);
        AttachStream(module, {.route = route,
                              .work_items = (bits & 1) != 0,
                              .filter = (bits & 2) != 0,
                              .shared_lanes = (bits & 4) != 0 ? 16U : 1U,
                              .probe = probe});
        const spirv::Words words = module.Assemble();
        ASSERT_EQ(validation::FindViolationInWhole(words), std::nullopt) << Disassemble(words);
        EXPECT_EQ(module.FindImport("NonSemantic.DebugPrintf") != 0, route != Route::kBuffer);
      }
    }
  }
}

TEST(PrepareExactText, NeedsNoDescriptorOrCapability) {
  const Translation translation = TwoShaders();
  const spirv::Words words =
      PrepareExactText(translation.module, translation.reflection.kernels[0]);
  EXPECT_EQ(validation::FindViolationInWhole(words), std::nullopt);
  EXPECT_THAT(Disassemble(words), AllOf(HasSubstr("DebugPrintf"), Not(HasSubstr("DescriptorSet")),
                                        Not(HasSubstr("Int64"))));
}

TEST(PieceReceiver, PlacesTheWordsOfActiveLanesOnly) {
  std::array<uint32_t, 6> stream{};
  PieceReceiver receiver(stream);
  // Lanes 1 and 2 of four have two words each, for position 1. Lane 2 is in slot 1 ^ 2.
  receiver.Receive("framing | clprintf2vk/64:6000200000001,b0000000a,ff,ff,d0000000c; more");
  EXPECT_THAT(stream, ElementsAre(0, 0xA, 0xB, 0xC, 0xD, 0));
  EXPECT_EQ(receiver.messages(), 1);
}

TEST(PieceReceiver, IgnoresDamagedMessages) {
  std::array<uint32_t, 4> stream{};
  PieceReceiver receiver(stream);
  std::string endless = "clprintf2vk/64:1000200000000";
  for (int i = 0; i < 100; ++i) endless += ",1";
  for (const std::string& text : std::vector<std::string>{
           "", "clprintf2vk/64:", "clprintf2vk/64:1000200000000;", "clprintf2vk/64:1000200000000,1",
           "clprintf2vk/64:1000200000003,1;", "clprintf2vk/64:10002ffffffff,1;",
           "clprintf2vk/64:1000000000000,1;", "clprintf2vk/64:1ffff00000000,1;", endless + ";"}) {
    receiver.Receive(text);
  }
  EXPECT_THAT(stream, Each(0));
  EXPECT_EQ(receiver.messages(), 0);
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

// The remedies for shaders that are patched in place. Those for other drivers are applied here too,
// so that every device shows that they keep a shader's meaning.

#include <gtest/gtest.h>

#include <algorithm>

#include "clprintf2vk/fail.h"
#include "tests/support/kernels.h"
#include "translator/quirks/guard_shader_loops.h"
#include "translator/quirks/lost_laps.h"
#include "translator/quirks/shader_integers.h"
#include "translator/spirv/editor.h"

namespace clprintf2vk::test {
namespace {

using Numbers = std::vector<uint64_t>;

Module Patched(const Module& module, void (*remedy)(spirv::Editor&)) {
  spirv::Editor editor(module);
  remedy(editor);
  return editor.Assemble();
}

Module Shader(std::string_view body) {
  return GlslModule(fmt::format(R"(#version 450
      #extension GL_ARB_gpu_shader_int64 : require
      layout(local_size_x = 8) in;
      layout(binding = 0) buffer B {{ uint64_t o[]; }};
      void main() {{ uint i = gl_LocalInvocationIndex; uint64_t x = o[i]; {} }})",
                                body));
}

void ExpectRemedy(void (*remedy)(spirv::Editor&), std::string_view expression,
                  uint64_t (*function)(uint64_t)) {
  SCOPED_TRACE(expression);
  constexpr uint64_t kMiddle = 0x5'8000'0000;
  const Numbers inputs{0,           kMiddle - 1,   kMiddle,      kMiddle + 1,
                       0x4FFFFFFFF, 0x6'0000'0000, ~uint64_t{0}, 0x9234'5678'9ABC'DEF1};
  Numbers expected;
  for (const uint64_t input : inputs) expected.push_back(function(input));
  const Module plain = Shader(fmt::format("o[i] = uint64_t({});", expression));
  const Module patched = Patched(plain, remedy);
  EXPECT_NE(patched, Patched(plain, [](spirv::Editor&) {}));
  for (const Module& module : {plain, patched}) {
    Numbers results = inputs;
    RunForText(module, {ByPointer(results)}, {.global = {inputs.size()}});
    EXPECT_EQ(results, expected);
  }
}

TEST(ShaderQuirksTest, ASignExtensionComparesRightly) {
  for (const char* expression :
       {"int64_t(int(x)) < 0x80000000L", "lessThan(i64vec2(ivec2(i, x)), i64vec2(0x80000000L)).y"})
    ExpectRemedy(HideShaderSignExtensions, expression, [](uint64_t) { return uint64_t{1}; });
  ExpectRemedy(HideShaderSignExtensions, "int64_t(int(x))",
               [](uint64_t x) { return static_cast<uint64_t>(static_cast<int32_t>(x)); });
}

TEST(ShaderQuirksTest, WideComparisonsAreRight) {
  ExpectRemedy(SplitShaderCompares, "x > 0x580000000ul ? x - 0x580000000ul : 0ul",
               [](uint64_t x) { return x > 0x580000000 ? x - 0x580000000 : 0; });
  ExpectRemedy(SplitShaderCompares, "lessThanEqual(u64vec2(1, x), u64vec2(0x580000000ul)).y",
               [](uint64_t x) { return uint64_t{x <= 0x580000000}; });
}

TEST(ShaderQuirksTest, WideShiftsAreRight) {
  ExpectRemedy(SplitShaderShifts, "int64_t(x) << 31", [](uint64_t x) { return x << 31; });
  ExpectRemedy(SplitShaderShifts, "(x >> 40 & 1ul) + (x >> 32) + (x >> i * 0)",
               [](uint64_t x) { return (x >> 40 & 1) + (x >> 32) + x; });
  ExpectRemedy(SplitShaderShifts, "(i64vec2(x) >> ivec2(3, 45)).y",
               [](uint64_t x) { return static_cast<uint64_t>(static_cast<int64_t>(x) >> 45); });
}

bool StaysRolled(std::string_view loop) {
  const Module module =
      Patched(Shader(fmt::format("uint b = i; float f = i; {} o[i] = b + uint(f);", loop)),
              KeepVariableUpdatesRolled);
  return std::ranges::any_of(spirv::SplitModule(module), [](const spirv::Instruction& inst) {
    return inst.op() == spv::Op::OpLoopMerge &&
           inst[3] == spirv::Word(spv::LoopControlMask::DontUnroll);
  });
}

TEST(ShaderQuirksTest, OnlyALoopThatMayKeepOrUpdateAnIntegerStaysRolled) {
  EXPECT_TRUE(StaysRolled("do { if (x > 4) b = (i >> 3) + (b & 7); } while (i-- > 0);"));
  EXPECT_TRUE(StaysRolled("for (uint n = 0; n < i; ++n) { uint t = b & 7; b = x > n ? t : b; }"));
  EXPECT_FALSE(StaysRolled("for (uint n = 0; n < i; ++n) b += n;"));
  EXPECT_FALSE(StaysRolled("for (uint n = 0; n < i; ++n) { uint t = n; if (t > 2) f += t; }"));
}

/// As an optimizer leaves it: work-item i searches beyond word 8 + i for one whose remainder by 5
/// is 4, and reads it again through the last pointer to double it. `choice` ends the header.
Module Search(std::string_view choice) {
  return AssemblyModule(fmt::format(R"(
      OpCapability Shader
      OpMemoryModel Logical GLSL450
      OpEntryPoint GLCompute %main "main" %index %words
      OpExecutionMode %main LocalSize 8 1 1
      OpDecorate %index BuiltIn LocalInvocationIndex
      OpDecorate %array ArrayStride 4
      OpDecorate %block Block
      OpMemberDecorate %block 0 Offset 0
      OpDecorate %words DescriptorSet 0
      OpDecorate %words Binding 0
      %void = OpTypeVoid
      %type = OpTypeFunction %void
      %bool = OpTypeBool
      %uint = OpTypeInt 32 0
      %zero = OpConstant %uint 0
      %one = OpConstant %uint 1
      %four = OpConstant %uint 4
      %five = OpConstant %uint 5
      %eight = OpConstant %uint 8
      %array = OpTypeRuntimeArray %uint
      %block = OpTypeStruct %array
      %to_block = OpTypePointer StorageBuffer %block
      %to_word = OpTypePointer StorageBuffer %uint
      %to_input = OpTypePointer Input %uint
      %words = OpVariable %to_block StorageBuffer
      %index = OpVariable %to_input Input
      %main = OpFunction %void None %type
      %entry = OpLabel
      %i = OpLoad %uint %index
      %start = OpIAdd %uint %i %eight
      OpBranch %header
      %header = OpLabel
      %at = OpPhi %uint %start %entry %next %latch
      %is_early = OpULessThan %bool %at %five
      OpLoopMerge %merge %latch None
      {}
      %body = OpLabel
      %next_but_one = OpIAdd %uint %at %one
      %pointer = OpAccessChain %to_word %words %zero %next_but_one
      %word = OpLoad %uint %pointer
      %rest = OpUMod %uint %word %five
      %is_found = OpIEqual %bool %rest %four
      OpBranchConditional %is_found %merge %latch
      %latch = OpLabel
      %next = OpIAdd %uint %at %one
      OpBranch %header
      %merge = OpLabel
      %found = OpLoad %uint %pointer
      %own = OpAccessChain %to_word %words %zero %i
      %sum = OpIAdd %uint %found %word
      OpStore %own %sum
      OpReturn
      OpFunctionEnd)",
                                    choice));
}

TEST(ShaderQuirksTest, APointerOutlivesItsLoop) {
  const auto expect_found = [](const Module& module) {
    std::vector<uint32_t> words(64);
    for (uint32_t i = 0; i < words.size(); ++i) words[i] = i;
    RunForText(module, {ByPointer(words)}, {.global = {8}});
    words.resize(8);
    EXPECT_EQ(words, (std::vector<uint32_t>{18, 28, 28, 28, 28, 28, 38, 38}));
  };
  for (const char* choice : {"OpBranch %body", "OpBranchConditional %is_early %latch %body"}) {
    SCOPED_TRACE(choice);
    expect_found(Search(choice));
    expect_found(Patched(Search(choice), GuardShaderLoops));
  }
  // Only older validators accept this header as it stands.
  expect_found(Patched(
      Search("OpBranchConditional %is_early %aside %body\n%aside = OpLabel\nOpBranch %latch"),
      GuardShaderLoops));
}

}  // namespace
}  // namespace clprintf2vk::test

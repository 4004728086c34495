#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "clprintf2vk/translate.h"
#include "runner/compile/source.h"
#include "translator/readable/add_readable_prints.h"
#include "translator/shader/mark_shader_prints.h"
#include "translator/transport/keep_entry_point.h"
#include "translator/validation/validate.h"

namespace clprintf2vk {
namespace {

using spirv::Words;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;
using testing::ThrowsMessage;
using Kind = PrintOperand::Kind;
using Size = std::array<uint32_t, 3>;

/// `source` starts on line 10.
Words Glsl(const std::string& source) {
  return CompileGlsl(R"(#version 460
      #extension GL_EXT_debug_printf : require
      #extension GL_EXT_buffer_reference : require
      #extension GL_EXT_shader_16bit_storage : require
      #extension GL_EXT_shader_explicit_arithmetic_types : require
      #line 10
      )" + source,
                     "test.comp")
      .words;
}

/// A Shader module in MLIR's style, with %format for the format and %text for "ab%s".
Words WithOpenClPrintf(std::string_view format, std::string_view body,
                       std::string_view entries = "") {
  std::string arrays;
  for (const auto& [name, text] : {std::pair("format", format), {"text", "ab%s"}}) {
    std::string bytes;
    for (size_t i = 0; i <= text.size(); ++i) {
      arrays +=
          fmt::format("%{}{} = OpSpecConstant %char {}\n", name, i, i < text.size() ? +text[i] : 0);
      bytes += fmt::format(" %{}{}", name, i);
    }
    arrays += fmt::format(R"(
        %{0}_size = OpConstant %int {1}
        %{0}_type = OpTypeArray %char %{0}_size
        %{0}_bytes = OpSpecConstantComposite %{0}_type {2}
        %{0}_pointer = OpTypePointer UniformConstant %{0}_type
        %{0}_array = OpVariable %{0}_pointer UniformConstant %{0}_bytes
        )",
                          name, text.size() + 1, bytes);
  }
  return Assemble(fmt::format(R"(
      OpCapability Shader
      OpCapability Int8
      %cl = OpExtInstImport "OpenCL.std"
      OpMemoryModel Logical GLSL450
      OpEntryPoint GLCompute %main "main"
      {}
      OpExecutionModeId %main LocalSizeId %two %width %one
      OpName %text_array "text"
      OpDecorate %width SpecId 3
      %void = OpTypeVoid
      %char = OpTypeInt 8 0
      %int = OpTypeInt 32 1
      %float = OpTypeFloat 32
      %zero = OpConstant %int 0
      %one = OpConstant %int 1
      %two = OpConstant %int 2
      %width = OpSpecConstant %int 5
      %half = OpConstant %float 0.5
      %string = OpTypePointer UniformConstant %char
      {}
      %signature = OpTypeFunction %void
      %main = OpFunction %void None %signature
      %entry = OpLabel
      %format = OpAccessChain %string %format_array %zero
      %text = OpBitcast %string %text_array
      {}
      OpReturn
      OpFunctionEnd)",
                              entries, arrays, body),
                  "test.spvasm");
}

TEST(ShaderTest, RecordsGlslOperandsAndLines) {
  const Translation result =
      Translate(Glsl(R"(layout(binding = 0) buffer B { int8_t c; float16_t h; };
      void main() {
        debugPrintfEXT("%v3f %ul %d %d %f %f", vec3(c), uint64_t(c), c > 0, c, h, double(h), 7);
      })"));
  ASSERT_THAT(result.reflection.sites, SizeIs(1));
  const PrintSite& site = result.reflection.sites[0];
  EXPECT_EQ(site.dialect, PrintSite::Dialect::kGlsl);
  EXPECT_EQ(site.kernel, "main");
  EXPECT_THAT(site.location, FieldsAre("test.comp", 12));
  const auto is = [](Kind kind, uint32_t bits, uint32_t components = 1) {
    return FieldsAre(kind, bits, components, IsEmpty());
  };
  EXPECT_THAT(site.operands,
              ElementsAre(is(Kind::kFloat, 32, 3), is(Kind::kInteger, 64), is(Kind::kInteger, 32),
                          is(Kind::kInteger, 32), is(Kind::kFloat, 32), is(Kind::kFloat, 64)));
  EXPECT_THAT(result.warnings, IsEmpty());
  EXPECT_THAT(result.reflection.kernels[0].features,
              AllOf(Contains("shaderInt64"), Contains("shaderFloat64"),
                    Contains("storageBuffer8BitAccess")));
}

TEST(ShaderTest, ListsBuffersBySetAndBindingAndThenPushConstants) {
  const Kernel kernel = Translate(Glsl(R"(
      layout(set = 1, binding = 0) buffer C { vec4 colours[]; };
      layout(binding = 5) uniform U { int a; int b; } settings;
      layout(binding = 2) buffer Unused { int unused[]; };
      layout(buffer_reference) buffer Words { uint words[]; };
      layout(push_constant) uniform P { int n; layout(row_major) mat2 m; Words p; };
      shared vec3 tile[8][2];
      void main() { tile[n][0].x = m[0][1]; colours[settings.a].x = tile[0][0].x + p.words[0]; })"))
                            .reflection.kernels[0];
  std::vector<std::tuple<std::string, Parameter::Kind, std::string>> parameters;
  parameters.reserve(kernel.parameters.size());
  for (const Parameter& p : kernel.parameters) parameters.emplace_back(p.name, p.kind, p.type);
  using enum Parameter::Kind;
  ASSERT_THAT(parameters,
              ElementsAre(FieldsAre("unused", kStorageBuffer, "buffer int[]"),
                          FieldsAre("settings", kUniformBuffer, "uniform U"),
                          FieldsAre("colours", kStorageBuffer, "buffer float4[]"),
                          FieldsAre("n", kValue, "int"), FieldsAre("m", kValue, "float2x2"),
                          FieldsAre("p", kBuffer, "buffer reference")));
  const auto at = [](uint32_t offset) { return FieldsAre(ScalarKind::kFloat, 32, offset, false); };
  EXPECT_EQ(kernel.parameters[4].offset, 8);
  EXPECT_THAT(kernel.parameters[4].fields, ElementsAre(at(0), at(8), at(4), at(12)));
  EXPECT_EQ(kernel.push_constant_size, 32);
  EXPECT_EQ(kernel.local_memory_size, 8 * 2 * 12);
}

TEST(ShaderTest, TakesSizesFromSpecializationConstants) {
  const Words module = Glsl(R"(
      layout(local_size_x_id = 4, local_size_y = 3) in;
      layout(constant_id = 9) const bool kLoud = false;
      shared float tile[gl_WorkGroupSize.x * 2];
      void main() { if (kLoud) debugPrintfEXT("%f", tile[1]); })");
  const Reflection reflection = Translate(module, {.spec_values = {{4, 16}, {9, 1}}}).reflection;
  const Kernel& kernel = reflection.kernels[0];
  EXPECT_EQ(kernel.required_local_size, (Size{16, 3, 1}));
  EXPECT_THAT(kernel.launch_constants,
              ElementsAre(FieldsAre(LaunchConstant::Kind::kLocalSize, 0, 4)));
  EXPECT_EQ(kernel.local_memory_size, 16 * 2 * 4);
  EXPECT_THAT(reflection.spec_constants,
              Contains(FieldsAre(9, "kLoud", ScalarKind::kBool, 32, 1, false, false)));
}

TEST(ShaderTest, ListsResourcesThatItOnlyPassesThrough) {
  const Kernel kernel = Translate(Glsl(R"(
      #extension GL_EXT_ray_query : require
      #extension GL_EXT_nonuniform_qualifier : require
      layout(binding = 0, rg16f) uniform image2DArray a;
      layout(binding = 1) uniform samplerCube b;
      layout(binding = 2) buffer B { int x; } c[2];
      layout(binding = 3) uniform usampler2D d[];
      layout(binding = 4) uniform accelerationStructureEXT e;
      layout(binding = 5) uniform sampler2DShadow f;
      layout(binding = 6, rgb10_a2) uniform image1D g;
      layout(binding = 7) uniform samplerCube unused;
      void main() {
        rayQueryEXT query;
        rayQueryInitializeEXT(query, e, 0, 255, vec3(0), 0, vec3(1), 1);
        imageStore(a, ivec3(0), textureLod(b, vec3(1), 0) + imageLoad(g, 0));
        debugPrintfEXT("%u %f", texelFetch(d[c[1].x], ivec2(0), 0).x, textureLod(f, vec3(0), 0));
      })"))
                            .reflection.kernels[0];
  std::vector<std::pair<Parameter::Kind, std::string>> parameters;
  parameters.reserve(kernel.parameters.size());
  for (const Parameter& p : kernel.parameters) parameters.emplace_back(p.kind, p.type);
  using enum Parameter::Kind;
  EXPECT_THAT(parameters, ElementsAre(FieldsAre(kStorageImage, "rg16f image2DArray"),
                                      FieldsAre(kOtherResource, "samplerCube"),
                                      FieldsAre(kOtherResource, "array[2] of buffer int"),
                                      FieldsAre(kOtherResource, "array[] of usampler2D"),
                                      FieldsAre(kOtherResource, "accelerationStructureEXT"),
                                      FieldsAre(kOtherResource, "sampler2DShadow"),
                                      FieldsAre(kOtherResource, "rgb10_a2 image1D")));
}

TEST(ShaderTest, NamesTheShaderAndLineOfABadCall) {
  EXPECT_THAT([] { Translate(Glsl(R"(void main() { debugPrintfEXT("%d", 1.5); })")); },
              ThrowsMessage<Error>(AllOf(HasSubstr("'main'"), HasSubstr("test.comp:10"),
                                         HasSubstr("needs an integer"))));
  EXPECT_THAT(
      Translate(Glsl(R"(void main() { debugPrintfEXT("%d", 1L); debugPrintfEXT("%d", 2L); })"))
          .warnings,
      ElementsAre(HasSubstr("test.comp:10")));
}

constexpr std::string_view kOpenClBody = R"(
    %rest = OpAccessChain %string %text_array %one
    %result = OpExtInst %int %cl printf %format %text %rest %half %format
    %again = OpExtInst %int %cl printf %text %text
    %used = OpIAdd %int %result %one)";

TEST(ShaderTest, RewritesOpenClPrintfInPlace) {
  const Translation result = Translate(WithOpenClPrintf("%s %s %f", kOpenClBody));
  const std::vector<PrintSite>& sites = result.reflection.sites;
  ASSERT_THAT(sites, SizeIs(2));
  EXPECT_EQ(sites[0].format, "%s %s %f");
  ASSERT_THAT(sites[0].operands, SizeIs(3));
  EXPECT_THAT(sites[0].operands[0].strings, ElementsAre("ab%s"));
  EXPECT_THAT(sites[0].operands[1].strings, ElementsAre("b%s"));
  EXPECT_EQ(result.reflection.kernels[0].required_local_size, (Size{2, 5, 1}));
  EXPECT_THAT(Disassemble(result.module),
              AllOf(Not(HasSubstr("OpenCL.std")), HasSubstr("\"ab%%s b%%s %f\"")));
}

TEST(ShaderTest, LeavesOtherUsesOfOpenClToTheKernelPath) {
  const auto can_mark = [](std::string_view body) {
    return CanMarkInPlace(spirv::Editor(WithOpenClPrintf("%s", body)));
  };
  EXPECT_TRUE(can_mark("%r = OpExtInst %int %cl printf %format %text"));
  EXPECT_FALSE(can_mark("%r = OpExtInst %float %cl sin %half"));
  EXPECT_FALSE(can_mark("%r = OpLoad %char %text"));
  EXPECT_FALSE(can_mark(R"(%i = OpIAdd %int %one %one
                           %p = OpAccessChain %string %text_array %i
                           %r = OpExtInst %int %cl printf %format %p)"));
}

TEST(ShaderTest, KeepsTheGoodOrNamedEntryPoints) {
  const Words module = Assemble(R"(
      OpCapability Shader
      %debug = OpExtInstImport "NonSemantic.DebugPrintf"
      OpMemoryModel Logical GLSL450
      OpEntryPoint GLCompute %a "a"
      OpEntryPoint GLCompute %bad "bad"
      OpEntryPoint GLCompute %c "c"
      OpExecutionMode %a LocalSize 1 1 1
      OpExecutionMode %bad LocalSize 2 1 1
      OpExecutionMode %c LocalSize 3 1 1
      %format = OpString "%s!"
      %word = OpString "word"
      %void = OpTypeVoid
      %signature = OpTypeFunction %void
      %a = OpFunction %void None %signature
      %1 = OpLabel
      %2 = OpExtInst %void %debug 1 %format %word
      OpReturn
      OpFunctionEnd
      %bad = OpFunction %void None %signature
      %3 = OpLabel
      %4 = OpExtInst %void %debug 1 %format
      OpReturn
      OpFunctionEnd
      %c = OpFunction %void None %signature
      %5 = OpLabel
      OpReturn
      OpFunctionEnd)",
                                "test.spvasm");
  const Reflection all = Translate(module).reflection;
  EXPECT_THAT(all.kernels, SizeIs(2));
  EXPECT_THAT(all.refused, ElementsAre(FieldsAre("bad", HasSubstr("needs operand 1"))));
  EXPECT_THAT(all.sites.at(0).operands.at(0).strings, ElementsAre("word"));

  const Translation one = Translate(module, {.entry = "c"});
  EXPECT_THAT(one.reflection.sites, IsEmpty());
  EXPECT_THAT(Disassemble(one.module), AllOf(HasSubstr("\"c\""), Not(HasSubstr("\"a\""))));
  EXPECT_THROW(Translate(module, {.entry = "d"}), Error);
}

TEST(ShaderTest, ReadsLinesFromDebugInfoThatOldToolsCannotParse) {
  Words module = Assemble(R"(
      OpCapability Shader
      OpExtension "SPV_KHR_relaxed_extended_instruction"
      %debug = OpExtInstImport "NonSemantic.DebugPrintf"
      %info = OpExtInstImport "NonSemantic.Shader.DebugInfo.100"
      OpMemoryModel Logical GLSL450
      OpEntryPoint GLCompute %main "main"
      OpExecutionMode %main LocalSize 1 1 1
      %file = OpString "a.comp"
      %void = OpTypeVoid
      %uint = OpTypeInt 32 0
      %nine = OpConstant %uint 9
      %forward = OpExtInst %void %info DebugTypePointer %source %nine %nine
      %source = OpExtInst %void %info DebugSource %file
      %signature = OpTypeFunction %void
      %main = OpFunction %void None %signature
      %1 = OpLabel
      %2 = OpExtInst %void %info DebugLine %source %nine %nine %nine %nine
      %3 = OpExtInst %void %debug 1 %file
      OpReturn
      OpFunctionEnd)",
                          "test.spvasm");
  *std::ranges::find(module, 8 << 16 | spirv::Word(spv::Op::OpExtInst)) = 8 << 16 | 4433;
  EXPECT_THAT(Translate(module).reflection.sites.at(0).location, FieldsAre("a.comp", 9));
}

const char* const kManyPrints = R"(
    layout(binding = 0) buffer B { double d; int64_t l; int i; float16_t h; };
    layout(push_constant) uniform P { mat2 m[2]; };
    shared int tile[4];
    void main() {
      debugPrintfEXT("%f %ld %-4d %+f %v2f\n", d, l, i, h, m[tile[i]][0]);
      debugPrintfEXT("%d%% %08x %.2e\n", i, i, float(d));
      debugPrintfEXT("%c", i);
    })";

TEST(ReadablePrintsTest, ListsOnlyTheCallsThatMayBeInexact) {
  EXPECT_THAT(Translate(Glsl(kManyPrints)).inexact_calls,
              ElementsAre(FieldsAre(0, HasSubstr("double")), FieldsAre(2, HasSubstr("%c"))));
}

TEST(ReadablePrintsTest, GrowInProportionToTheCalls) {
  const auto bytes_for = [](int count) {
    std::string calls;
    for (int i = 0; i < count; ++i) {
      calls += fmt::format("debugPrintfEXT(\"{} %-{}d %g\", x, d);", i, 2 + i % 7);
    }
    const Translation result = Translate(
        Glsl("layout(binding = 0) buffer B { int x; double d; }; void main() {" + calls + "}"));
    EXPECT_THAT(result.inexact_calls, IsEmpty());
    return result.module.size() * sizeof(uint32_t);
  };
  EXPECT_LT(bytes_for(400) - bytes_for(200), 200 * 1024);
}

TEST(ReadablePrintsTest, AreRemovedWithoutTrace) {
  const Words original = Glsl(kManyPrints);
  const Translation bare = Translate(original, {.standalone = false});
  const Translation readable = Translate(original);
  const auto section = [](const Words& module, spirv::Section which) {
    return spirv::Editor(module)[which];
  };
  constexpr auto kFunctions = spirv::Section::kFunctions;
  ASSERT_NE(section(readable.module, kFunctions), section(bare.module, kFunctions));
  EXPECT_EQ(section(readable.module, spirv::Section::kCapabilities),
            section(bare.module, spirv::Section::kCapabilities));

  const Kernel& kernel = bare.reflection.kernels[0];
  const Words kept = KeepEntryPoint(readable.module, kernel);
  EXPECT_EQ(section(kept, kFunctions), section(KeepEntryPoint(bare.module, kernel), kFunctions));
  EXPECT_THAT(Disassemble(kept), Not(HasSubstr("%lu")));
  EXPECT_EQ(validation::FindViolationInWhole(kept), std::nullopt);
}

TEST(ShaderTest, MutatedModulesAreRefusedOrMarked) {
  std::mt19937 random(1);
  int refused = 0;
  constexpr int kRounds = 3000;
  for (const Words& original : {Glsl(kManyPrints), WithOpenClPrintf("%s %s %f", kOpenClBody)}) {
    for (int round = 0; round < kRounds; ++round) {
      Words words = original;
      for (uint32_t i = 0; i <= random() % 3; ++i) {
        uint32_t& word =
            words[spirv::kHeaderWords + random() % (words.size() - spirv::kHeaderWords)];
        word =
            random() % 4 == 0 ? word ^ 1U << random() % 32 : (word & 0xFFFF0000) | random() % 100;
      }
      try {
        spirv::Editor module(words);
        Translation result;
        if (CanMarkInPlace(module)) MarkShaderPrints(module, {}, result);
        AddReadablePrints(module, result.reflection.sites);
      } catch (const Error&) {
        ++refused;
      }
    }
  }
  EXPECT_GT(refused, kRounds / 10);
  EXPECT_LT(refused, 2 * kRounds);
}

}  // namespace
}  // namespace clprintf2vk

// A Shader module that builds its format in memory, as Zig's do, cannot be patched in place.

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>

#include "tests/language/as_shader.h"
#include "translator/spirv/instruction.h"

namespace clprintf2vk::test {
namespace {

using testing::ElementsAre;

/// values[x] *= settings.factors[1], printing the result. The factors are 16 bytes apart.
constexpr const char* kShader = R"(
  OpCapability Shader
  OpCapability Int8
  %std = OpExtInstImport "OpenCL.std"
  OpMemoryModel Logical GLSL450
  OpEntryPoint GLCompute %main "main" %id %values %settings
  OpExecutionMode %main LocalSize 1 2 1
  OpDecorate %id BuiltIn GlobalInvocationId
  OpDecorate %values DescriptorSet 1
  OpDecorate %values Binding 0
  OpDecorate %settings DescriptorSet 0
  OpDecorate %settings Binding 3
  OpDecorate %list ArrayStride 4
  OpDecorate %factors ArrayStride 16
  OpDecorate %Values Block
  OpMemberDecorate %Values 0 Offset 8
  OpDecorate %Settings Block
  OpMemberDecorate %Settings 0 Offset 0
  %void = OpTypeVoid
  %uint = OpTypeInt 32 0
  %char = OpTypeInt 8 0
  %uint3 = OpTypeVector %uint 3
  %zero = OpConstant %uint 0
  %one = OpConstant %uint 1
  %two = OpConstant %uint 2
  %four = OpConstant %uint 4
  %percent = OpConstant %char 37
  %letter = OpConstant %char 117
  %newline = OpConstant %char 10
  %end = OpConstant %char 0
  %text = OpTypeArray %char %four
  %list = OpTypeRuntimeArray %uint
  %factors = OpTypeArray %uint %two
  %Values = OpTypeStruct %list
  %Settings = OpTypeStruct %factors
  %own_text = OpTypePointer Function %text
  %input = OpTypePointer Input %uint3
  %to_values = OpTypePointer StorageBuffer %Values
  %to_value = OpTypePointer StorageBuffer %uint
  %to_settings = OpTypePointer Uniform %Settings
  %to_factor = OpTypePointer Uniform %uint
  %id = OpVariable %input Input
  %values = OpVariable %to_values StorageBuffer
  %settings = OpVariable %to_settings Uniform
  %main_type = OpTypeFunction %void
  %main = OpFunction %void None %main_type
  %entry = OpLabel
  %format = OpVariable %own_text Function
  %characters = OpCompositeConstruct %text %percent %letter %newline %end
  OpStore %format %characters
  %ids = OpLoad %uint3 %id
  %y = OpCompositeExtract %uint %ids 1
  %at = OpAccessChain %to_value %values %zero %y
  %factor_at = OpAccessChain %to_factor %settings %zero %one
  %value = OpLoad %uint %at
  %factor = OpLoad %uint %factor_at
  %product = OpIMul %uint %value %factor
  OpStore %at %product
  %result = OpExtInst %uint %std printf %format %product
  OpReturn
  OpFunctionEnd
)";

TEST(LoweredShaderTest, KeepsItsDescriptorsLayoutsAndGroupShape) {
  const Module module = AssemblyModule(kShader);
  const Kernel kernel = Program(module).kernel();
  EXPECT_TRUE(kernel.is_shader);
  EXPECT_EQ(kernel.push_constant_size, 0);
  EXPECT_EQ(kernel.required_local_size, (std::array{1U, 2U, 1U}));

  std::vector<uint32_t> settings{5, 0, 0, 0, 7, 0, 0, 0};
  std::vector<uint32_t> values{100, 200, 1, 2, 3, 4};
  const std::string text = RunForText(module, {ByPointer(settings), ByPointer(values)}, {{1, 4}},
                                      {.output = {.sort = true}});
  EXPECT_EQ(text, "7\n14\n21\n28\n");
  EXPECT_THAT(values, ElementsAre(100, 200, 7, 14, 21, 28));
}

using Shape = std::array<uint32_t, 3>;
using Words = std::vector<uint32_t>;

constexpr Shape kShapes[] = {{1, 1, 1},  {11, 1, 1}, {1, 5, 1}, {3, 3, 1},
                             {10, 2, 1}, {1, 2, 3},  {4, 3, 2}};

/// Runs two groups, in the last dimension, of a shader whose `statements` set `result` from `index`
/// in its group. `cells` holds 10 * i + 1. Tries it lowered for this device, lowered to the
/// portable form, and patched in place.
void ExpectInEveryShape(const std::string& statements,
                        const std::function<uint32_t(uint32_t index, uint32_t items)>& expect) {
  for (const auto& [x, y, z] : kShapes) {
    SCOPED_TRACE(fmt::format("{}x{}x{}", x, y, z));
    const std::string source = fmt::format(R"(#version 450
      #extension GL_KHR_shader_subgroup_arithmetic : require
      #extension GL_KHR_shader_subgroup_ballot : require
      layout(local_size_x = {}, local_size_y = {}, local_size_z = {}) in;
      layout(binding = 0) buffer Results {{ uint results[]; }};
      layout(binding = 1) buffer Cells {{ uint cells[]; }};
      const uint items = gl_WorkGroupSize.x * gl_WorkGroupSize.y * gl_WorkGroupSize.z;
      shared uint shared_cells[items];
      void main() {{
        uint index = gl_LocalInvocationIndex, result = 0;
        {}
        results[gl_WorkGroupID.z * items + index] = result;
      }})",
                                           x, y, z, statements);
    const uint32_t items = x * y * z;
    Words cells;
    Words expected;
    for (uint32_t i = 0; i < 2 * items; ++i) {
      cells.push_back(10 * i + 1);
      expected.push_back(expect(i % items, items));
    }
    for (const Module& form :
         {LoweredGlsl(source), Translate(LoweredGlsl(source)).module, GlslModule(source)}) {
      Words results(expected.size());
      RunForText(form, {ByPointer(results), ByPointer(cells)}, {.global = {x, y, 2UL * z}});
      EXPECT_EQ(results, expected);
    }
  }
}

TEST(LoweredShaderTest, EveryLaneRunsItsOwnLoopsAndKeepsWhatItFound) {
  ExpectInEveryShape(R"(
      for (uint wanted = 0; wanted <= index; ++wanted) {
        uint i = 0, found;
        do found = cells[i++]; while (found <= 10 * wanted);
        result += found;
      })",
                     [](uint32_t index, uint32_t) { return (5 * index + 1) * (index + 1); });
}

TEST(LoweredShaderTest, TheGroupSharesMemoryAndSubgroupsKnowTheirLanes) {
  ExpectInEveryShape(R"(
      shared_cells[index] = 0;
      barrier();
      uint sum = subgroupAdd(cells[index]);
      if (subgroupElect()) atomicAdd(shared_cells[0], sum);
      barrier();
      result = shared_cells[0] + bitCount(gl_SubgroupLtMask.x) - gl_SubgroupInvocationID;)",
                     [](uint32_t, uint32_t items) { return (5 * (items - 1) + 1) * items; });
}

TEST(LoweredShaderTest, EachSubgroupHasANumberOfItsOwnBelowTheirCount) {
  ExpectInEveryShape(R"(
      shared_cells[index] = 0;
      barrier();
      uint sum = subgroupAdd(cells[index]);
      if (subgroupElect()) shared_cells[gl_SubgroupID] = sum;
      barrier();
      for (uint i = 0; i < gl_NumSubgroups; ++i) result += shared_cells[i] - uint(shared_cells[i] == 0);)",
                     [](uint32_t, uint32_t items) { return (5 * (items - 1) + 1) * items; });
}

TEST(LoweredShaderTest, ReachesTheLastBytesOfABufferThatEndsInsideAWord) {
  const Module module = AsShader(
      OpenClModule("kernel void test(global uchar* bytes) { bytes[get_global_id(0)] *= 2; }"), 7);
  std::vector<uint8_t> bytes{1, 2, 3, 4, 5, 6, 7};
  RunForText(module, {ByPointer(bytes)}, {.global = {7}});
  EXPECT_THAT(bytes, ElementsAre(2, 4, 6, 8, 10, 12, 14));
}

TEST(LoweredShaderTest, TheBuiltInConstantOverridesTheStatedGroupSize) {
  const Module module = LoweredGlsl(R"(#version 450
    layout(local_size_x_id = 7, local_size_y = 2) in;
    layout(binding = 0) buffer Results { uint results[]; };
    void main() { results[gl_LocalInvocationIndex] = gl_WorkGroupSize.x; })");
  Words results(6);
  RunForText(Translate(module, {.spec_values = {{7, 3}}}).module, {ByPointer(results)},
             {.global = {3, 2}});
  EXPECT_EQ(results, Words(6, 3));
}

TEST(LoweredShaderTest, AVolatileOrCoherentBufferIsReadAfreshEachTime) {
  const auto volatile_loads = [](const char* qualifier) {
    const Module module = Translate(LoweredGlsl(fmt::format(R"(#version 450
      layout(binding = 0) buffer Flags {{ uint other; {} uint flag; }};
      void main() {{ other = flag; }})",
                                                            qualifier)),
                                    {.target = {.quirks = 0}})
                              .module;
    return std::ranges::count_if(spirv::SplitModule(module), [](const spirv::Instruction& inst) {
      return inst.op() == spv::Op::OpLoad && inst.size() > 4 &&
             (inst[4] & spirv::Word(spv::MemoryAccessMask::Volatile)) != 0;
    });
  };
  EXPECT_EQ(volatile_loads(""), 0);
  EXPECT_EQ(volatile_loads("volatile"), 1);
  EXPECT_EQ(volatile_loads("coherent"), 1);
}

}  // namespace
}  // namespace clprintf2vk::test

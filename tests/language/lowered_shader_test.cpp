// A Shader module that builds its format in memory, as Zig's do, cannot be patched in place.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/support/kernels.h"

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

}  // namespace
}  // namespace clprintf2vk::test

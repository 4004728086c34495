// What a kernel asks of its device, and how translation follows what the target has.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>

#include "tests/language/expect.h"
#include "translator/spirv/instruction.h"

namespace clprintf2vk::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// The features whose names hold `part`.
std::vector<std::string> FeaturesLike(const Kernel& kernel, std::string_view part) {
  std::vector<std::string> features = kernel.features;
  std::erase_if(features,
                [&](const std::string& name) { return name.find(part) == std::string::npos; });
  return features;
}

Kernel KernelOf(const Module& module, const Target& target = {}) {
  return Translate(module, {.target = target}).reflection.kernels.at(0);
}

constexpr const char* kWideAtomics = R"(
  kernel void in_local(global long* out, int one) {
    local long sum;
    sum = 5;
    *out = atom_add(&sum, 1L << 33);
    *out += sum;
  }
  kernel void in_global(global long* out, int one) { atom_add(out, 1L << 33); }
  kernel void in_neither(global long* out, int one) { atomic_inc((global int*)out); })";

TEST(FeaturesTest, WideAtomicsNeedTheFeatureOfTheirMemory) {
  const std::vector<Kernel> kernels = Translate(Compile(kWideAtomics)).reflection.kernels;
  EXPECT_THAT(FeaturesLike(kernels.at(0), "Atomic"), ElementsAre("shaderSharedInt64Atomics"));
  EXPECT_THAT(FeaturesLike(kernels.at(1), "Atomic"), ElementsAre("shaderBufferInt64Atomics"));
  EXPECT_THAT(FeaturesLike(kernels.at(2), "Atomic"), IsEmpty());
}

TEST(FeaturesTest, OnlyTheKernelThatNeedsAFeatureIsRefusedWithoutIt) {
  const Module module = Translate(Compile(kWideAtomics)).module;
  Device device({.masked_features = {"shaderSharedInt64Atomics"}});
  EXPECT_THAT(ResultsOf(module, 1, {}, {.entry = "in_global", .device = &device}),
              ElementsAre(1L << 33));
  EXPECT_THAT(ResultsOf(module, 1, {}, {.entry = "in_local"}), ElementsAre((1L << 33) + 10));
  Longs out(1);
  EXPECT_THAT(
      TryRun(module, {ByPointer(out), ByValue(1)}, {}, {.entry = "in_local", .device = &device})
          .error,
      HasSubstr("shaderSharedInt64Atomics"));
}

TEST(FeaturesTest, AShadersAtomicsAreListedByMemoryTypeAndOperation) {
  const auto features = [](const char* statements) {
    return FeaturesLike(KernelOf(GlslModule(fmt::format(R"(#version 450
      #extension GL_EXT_shader_atomic_float : require
      #extension GL_EXT_shader_atomic_int64 : require
      #extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
      layout(binding = 0) buffer Cells {{ uint64_t wide; float real; uint word; }};
      shared uint64_t shared_wide;
      shared float shared_real;
      void main() {{ {} }})",
                                                        statements))),
                        "Atomic");
  };
  EXPECT_THAT(features("atomicAdd(word, 1u);"), IsEmpty());
  EXPECT_THAT(features("atomicAdd(shared_wide, 1ul);"), ElementsAre("shaderSharedInt64Atomics"));
  EXPECT_THAT(features("atomicMax(wide, 1ul); atomicAdd(shared_real, 1.0);"),
              ElementsAre("shaderBufferInt64Atomics", "shaderSharedFloat32AtomicAdd"));
  EXPECT_THAT(features("atomicExchange(real, 1.0);"), ElementsAre("shaderBufferFloat32Atomics"));
}

TEST(FeaturesTest, OnlyTheShaderThatUsesDoublesNeedsThem) {
  const std::vector<Kernel> shaders = Translate(AssemblyModule(R"(
    OpCapability Shader
    OpCapability Float64
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %plain "plain"
    OpEntryPoint GLCompute %narrowing "narrowing"
    OpExecutionMode %plain LocalSize 1 1 1
    OpExecutionMode %narrowing LocalSize 1 1 1
    %void = OpTypeVoid
    %float = OpTypeFloat 32
    %double = OpTypeFloat 64
    %half_way = OpConstant %double 0.5
    %signature = OpTypeFunction %void
    %plain = OpFunction %void None %signature
    %first = OpLabel
    OpReturn
    OpFunctionEnd
    %narrowing = OpFunction %void None %signature
    %second = OpLabel
    %narrow = OpFConvert %float %half_way
    OpReturn
    OpFunctionEnd)"))
                                          .reflection.kernels;
  EXPECT_THAT(shaders.at(0).features, IsEmpty());
  EXPECT_THAT(shaders.at(1).features, ElementsAre("shaderFloat64"));
}

// The runtime fixes the subgroup size of a kernel that lists a subgroup feature.
TEST(FeaturesTest, WhateverDependsOnSubgroupsListsASubgroupFeature) {
  const auto features = [](const std::string& value) {
    return FeaturesLike(
        KernelOf(Compile("kernel void test(global long* out) { *out = " + value + "; }"),
                 {.quirks = 0}),
        "SUBGROUP");
  };
  for (const char* query : {"id", "local_id", "size"})
    EXPECT_THAT(features(fmt::format("get_sub_group_{}()", query)), testing::Not(IsEmpty()))
        << query;
  for (const char* value :
       {"get_num_sub_groups()", "get_enqueued_num_sub_groups()", "get_max_sub_group_size()",
        "(sub_group_barrier(CLK_LOCAL_MEM_FENCE), 1)"})
    EXPECT_THAT(features(value), testing::Not(IsEmpty())) << value;
  EXPECT_THAT(features("work_group_reduce_add(*out)"), IsEmpty());
}

TEST(TargetTest, NarrowTypesAreUsedOnlyWhereTheTargetHasThem) {
  const Module module =
      Compile("kernel void test(global char* out, global short* in) { *out = *in >> 3; }");
  EXPECT_THAT(FeaturesLike(KernelOf(module), "BitAccess"),
              ElementsAre("storageBuffer16BitAccess", "storageBuffer8BitAccess"));
  const Kernel without = KernelOf(module, {.missing_features = {"storageBuffer8BitAccess"}});
  EXPECT_THAT(FeaturesLike(without, "8"), IsEmpty());
}

TEST(TargetTest, ArgumentsFillThePushConstantsThatTheTargetHas) {
  const auto is_pushed = [](int words, uint32_t limit) {
    const Module module = Compile(fmt::format(R"(
      typedef struct {{ int words[{}]; }} Table;
      kernel void test(global int* out, Table table) {{ *out = table.words[*out]; }})",
                                              words));
    return KernelOf(module, {.limits = {.push_constant_bytes = limit}})
        .argument_block_offset.has_value();
  };
  EXPECT_FALSE(is_pushed(40, 128));
  EXPECT_TRUE(is_pushed(40, 256));
  EXPECT_FALSE(is_pushed(100, 4096)) << "a large argument is read through its address";
}

TEST(TargetTest, LocalMemoryIsCountedAsTheModuleRoundsIt) {
  const Kernel kernel = KernelOf(Compile(R"(
    kernel void test(global long* out, int one) {
      *out = work_group_reduce_add(one) + work_group_reduce_add(*out);
    })"));
  const auto rounded = [](uint64_t bytes) { return (bytes + 15) / 16 * 16; };
  for (const uint64_t items : {1, 3, 64}) {
    EXPECT_GE(kernel.local_memory_size + rounded(kernel.local_memory_per_item * items),
              rounded(4 * items) + rounded(8 * items));
  }
}

TEST(TargetTest, OnlyAKnownDeviceIsAskedToRejoinLanes) {
  const auto is_asked = [](const std::string& value, const Target& target) {
    const Translation result = Translate(
        Compile("kernel void test(global int* out) { *out = " + value + "; }"), {.target = target});
    const bool has_mode =
        std::ranges::any_of(spirv::SplitModule(result.module), [](const spirv::Instruction& inst) {
          return inst.op() == spv::Op::OpExecutionMode &&
                 inst[2] == spirv::Word(spv::ExecutionMode::SubgroupUniformControlFlowKHR);
        });
    EXPECT_EQ(FeaturesLike(result.reflection.kernels.at(0), "UniformControlFlow").size(),
              has_mode ? 1 : 0);
    return has_mode;
  };
  const std::string sum = "sub_group_reduce_add(*out)";
  EXPECT_TRUE(is_asked(sum, {.is_portable = false}));
  EXPECT_FALSE(is_asked("1", {.is_portable = false}));
  EXPECT_FALSE(is_asked(sum, {}));
  EXPECT_FALSE(is_asked(
      sum, {.is_portable = false, .missing_features = {"shaderSubgroupUniformControlFlow"}}));
}

TEST(TargetTest, ClustersAreNativeOnlyOnADeviceThatIsKnownToHaveThem) {
  const Module module = Compile(
      "kernel void test(global int* out) { *out = sub_group_clustered_reduce_add(*out, 4); }");
  Target target{.is_portable = false, .limits = {.subgroup_size = 8}};
  EXPECT_THAT(FeaturesLike(KernelOf(module, target), "CLUSTERED"), testing::SizeIs(1));
  EXPECT_THAT(FeaturesLike(KernelOf(module), "CLUSTERED"), IsEmpty());
  target.missing_features.emplace("VK_SUBGROUP_FEATURE_CLUSTERED_BIT");
  EXPECT_THAT(FeaturesLike(KernelOf(module, target), "CLUSTERED"), IsEmpty());
}

}  // namespace
}  // namespace clprintf2vk::test

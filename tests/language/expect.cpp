#include "tests/language/expect.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <variant>

#include "tests/language/as_shader.h"

namespace clprintf2vk::test {
namespace {

Device& DeviceWithoutNarrowTypes() {
  static auto* const device =
      new Device({.masked_features = {"shaderInt8", "shaderInt16", "shaderFloat16",
                                      "storageBuffer8BitAccess", "storageBuffer16BitAccess"}});
  return *device;
}

Longs RunTrial(const Module& module, size_t count, const Argument& one, const Trial& trial,
               RunSettings settings) {
  Longs out(count);
  std::vector<Argument> arguments{ByPointer(out), one};
  arguments.insert(arguments.end(), trial.arguments.begin(), trial.arguments.end());
  settings.options = {.transport = Transport::kDirect, .spec_values = trial.spec_values};
  const Launch launch{.global = {trial.items}, .local = {trial.group}};
  EXPECT_EQ(TryRun(module, arguments, launch, settings).error, "");
  return out;
}

bool SuitsShader(const Trial& trial) {
  const auto is_buffer = [](const Argument& argument) {
    return std::holds_alternative<BufferArgument>(argument);
  };
  return !trial.needs_kernel_abi && trial.items % trial.group == 0 &&
         std::ranges::all_of(trial.arguments, is_buffer);
}

}  // namespace

Longs ResultsOf(const Module& module, size_t count, const Trial& trial, RunSettings settings) {
  return RunTrial(module, count, ByValue(1), trial, std::move(settings));
}

Module Compile(const std::string& source, const std::string& level, unsigned pointer_bits) {
  return OpenClModule(
      "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
      "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n"
      "#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable\n" +
          source,
      {.standard = "CL2.0",
       .optimization = level,
       .cl_flags = {"-fno-strict-aliasing"},
       .has_32_bit_addresses = pointer_bits == 32});
}

void ExpectResults(const Module& module, const Longs& expected, const Trial& trial) {
  EXPECT_EQ(ResultsOf(module, expected.size(), trial), expected);
  EXPECT_EQ(ResultsOf(module, expected.size(), trial, {.check = true}), expected) << "checked";
  EXPECT_EQ(ResultsOf(module, expected.size(), trial, {.device = &DeviceWithoutNarrowTypes()}),
            expected)
      << "without narrow types";
  if (!SuitsShader(trial)) return;
  std::vector<int32_t> one{1};
  EXPECT_EQ(RunTrial(AsShader(module, trial.group), expected.size(), ByPointer(one), trial, {}),
            expected)
      << "as a shader";
}

void ExpectResults(const std::string& source, const Longs& expected, const Trial& trial) {
  const Module plain = Compile(source, "0");
  EXPECT_EQ(ResultsOf(plain, expected.size(), trial), expected) << "at -O0";
  EXPECT_EQ(ResultsOf(plain, expected.size(), trial, {.check = true}), expected) << "checked, -O0";
  ExpectResults(Compile(source), expected, trial);
  if (trial.needs_64_bits) return;
  EXPECT_EQ(ResultsOf(Compile(source, "2", 32), expected.size(), trial), expected) << "32 bits";
}

Longs Tabulate(int64_t count, const std::function<int64_t(int64_t)>& value) {
  Longs values;
  for (int64_t i = 0; i < count; ++i) values.push_back(value(i));
  return values;
}

Module KernelModule(const Assembly& parts) {
  std::string stores;
  for (size_t i = 0; i < parts.results.size(); ++i) {
    stores +=
        fmt::format("%next{1} = OpPtrAccessChain %p_long %next{0} %u1\nOpStore %next{0} {2}\n", i,
                    i + 1, parts.results[i]);
  }
  return AssemblyModule(fmt::format(R"(
    OpCapability Addresses
    OpCapability Kernel
    OpCapability Linkage
    OpCapability Int64
    OpMemoryModel Physical64 OpenCL
    OpEntryPoint Kernel %test "test" %global_id
    OpDecorate %global_id BuiltIn GlobalInvocationId
    {}
    %void = OpTypeVoid
    %bool = OpTypeBool
    %uint = OpTypeInt 32 0
    %long = OpTypeInt 64 0
    %float = OpTypeFloat 32
    %long3 = OpTypeVector %long 3
    %p_long = OpTypePointer CrossWorkgroup %long
    %p_ids = OpTypePointer Input %long3
    %signature = OpTypeFunction %void %p_long %uint
    %u0 = OpConstant %uint 0
    %u1 = OpConstant %uint 1
    %u2 = OpConstant %uint 2
    %u3 = OpConstant %uint 3
    %results = OpConstant %long {}
    %global_id = OpVariable %p_ids Input
    {}
    {}
    %test = OpFunction %void None %signature
    %out = OpFunctionParameter %p_long
    %one = OpFunctionParameter %uint
    %entry = OpLabel
    %ids = OpLoad %long3 %global_id
    %id = OpCompositeExtract %long %ids 0
    {}
    %first = OpIMul %long %id %results
    %next0 = OpPtrAccessChain %p_long %out %first
    {}
    OpReturn
    OpFunctionEnd)",
                                    parts.annotations, parts.results.size(), parts.declarations,
                                    parts.functions, parts.body, stores));
}

}  // namespace clprintf2vk::test

// A kernel's translation is the same whether or not a refused kernel comes before it.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "clprintf2vk/translate.h"
#include "runner/compile/source.h"

namespace clprintf2vk {
namespace {

struct TwoKernels {
  std::string globals;
  std::string bad;  ///< A body. KERNEL has the parameter %KERNEL_out.
  std::string good;
  std::string functions{};
};

std::string Function(const std::string& name, const std::string& body) {
  return fmt::format(
      "%{0} = OpFunction %void None %function\n%{0}_out = OpFunctionParameter %pointer\n"
      "%{0}_start = OpLabel\n{1}\nOpReturn\nOpFunctionEnd\n",
      name, body);
}

/// Code that makes a kernel need the address of a global array.
std::string Leak(const std::string& kernel, const std::string& array) {
  return fmt::format("%{0}_{1} = OpConvertPtrToU %long %{1}\nOpStore %{0}_out %{0}_{1} Volatile\n",
                     kernel, array);
}

void ExpectIndependent(const TwoKernels& text, const std::string& cause) {
  const std::vector<uint32_t> module = Assemble(R"(OpCapability Addresses
    OpCapability Kernel
    OpMemoryModel Physical64 OpenCL
    OpEntryPoint Kernel %bad "bad"
    OpEntryPoint Kernel %good "good"
    OpDecorate %length SpecId 1
    %void = OpTypeVoid
    %long = OpTypeInt 64 0
    %length = OpSpecConstant %long 75000000
    %pointer = OpTypePointer CrossWorkgroup %long
    %function = OpTypeFunction %void %pointer
    )" + text.globals + "\n" + text.functions + Function("bad", text.bad) +
                                                    Function("good", text.good),
                                                "k.spvasm");
  Reflection together = Translate(module).reflection;
  ASSERT_EQ(together.refused.size(), 1);
  EXPECT_THAT(together.refused[0].reason, testing::HasSubstr(cause));
  together.refused.clear();
  EXPECT_EQ(ToJson(together), ToJson(Translate(module, {.entry = "good"}).reflection));
}

/// Each takes more than half of the room for program-scope variables.
constexpr const char* kLargeArrays = R"(
  %array = OpTypeArray %long %length
  %array_pointer = OpTypePointer CrossWorkgroup %array
  %a = OpVariable %array_pointer CrossWorkgroup
  %b = OpVariable %array_pointer CrossWorkgroup)";

TEST(RefusedKernelTest, LeavesNoProgramData) {
  ExpectIndependent({kLargeArrays, Leak("bad", "a") + Leak("bad", "b"), Leak("good", "b")},
                    "pass the limit");
}

TEST(RefusedKernelTest, FreezesNoSpecializationConstant) {
  ExpectIndependent(
      {kLargeArrays, Leak("bad", "a") + Leak("bad", "b"), "OpStore %good_out %length"},
      "pass the limit");
}

TEST(RefusedKernelTest, LeavesNoPrivateVariableToInitialize) {
  ExpectIndependent({R"(
    %count = OpConstant %long 200000000
    %array = OpTypeArray %long %count
    %array_pointer = OpTypePointer Private %array
    %element_pointer = OpTypePointer Private %long
    %private = OpVariable %array_pointer Private)",
                     R"(
    %element = OpAccessChain %element_pointer %private %length
    %value = OpLoad %long %element
    OpStore %bad_out %value)",
                     "OpStore %good_out %length"},
                    "limit");
}

TEST(RefusedKernelTest, DoesNotBlameTheFunctionsThatItShares) {
  const auto call = [](const std::string& caller, int callee) {
    return fmt::format("%{0}_call = OpFunctionCall %void %f{1} %{0}_out", caller, callee);
  };
  std::string chain = Function("f0", "");
  for (int i = 1; i <= 250; ++i) {
    const std::string name = fmt::format("f{}", i);
    chain += Function(name, call(name, i - 1));
  }
  ExpectIndependent({"", call("bad", 250), call("good", 100), chain}, "nest deeper");
}

}  // namespace
}  // namespace clprintf2vk

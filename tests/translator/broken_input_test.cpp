#include <fmt/core.h>

#include <future>

#include "tests/translator/mutation.h"
#include "tests/translator/pass_fixture.h"

namespace clprintf2vk::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

std::string Refusal(std::span<const uint32_t> module) {
  try {
    Translate(module);
  } catch (const Error& error) {
    return error.what();
  }
  return "accepted";
}

std::string Refusal(const KernelText& text) { return Refusal(AssembleKernel(text)); }

/// `%f0` calls `%f1` `calls` times, and so on down to `%f<depth>`, which stores.
KernelText CallTree(int depth, int calls) {
  KernelText text{"%r = OpFunctionCall %void %f0 %out %n"};
  for (int i = 0; i <= depth; ++i) {
    text.functions += fmt::format(
        "%f{0} = OpFunction %void None %kernel_type\n%p{0} = OpFunctionParameter %global_uint\n"
        "%x{0} = OpFunctionParameter %uint\n%l{0} = OpLabel\nOpStore %p{0} %x{0}\n",
        i);
    for (int k = 0; k < calls && i < depth; ++k) {
      text.functions +=
          fmt::format("%r{0}_{1} = OpFunctionCall %void %f{2} %p{0} %x{0}\n", i, k, i + 1);
    }
    text.functions += "OpReturn\nOpFunctionEnd\n";
  }
  return text;
}

KernelText NestedLoops(int depth) {
  KernelText text{"%c = OpIEqual %bool %n %uint_0\n"};
  for (int i = 0; i < depth; ++i) text.body += fmt::format("OpBranch %h{0}\n%h{0} = OpLabel\n", i);
  for (int i = depth; i-- > 0;) {
    text.body +=
        fmt::format("OpStore %out %n\nOpBranchConditional %c %h{0} %x{0}\n%x{0} = OpLabel\n", i);
  }
  return text;
}

TEST(BrokenInputTest, AnInstructionThatIsNotLoweredIsNamedWithItsPlace) {
  EXPECT_THAT(Refusal({"OpLine %file 12 0\n%x = OpBitcast %float %n\n%y = OpDPdx %float %x"}),
              AllOf(HasSubstr("OpDPdx is not supported"), HasSubstr("test.cl:12"),
                    HasSubstr("function 'k'")));
}

TEST(BrokenInputTest, IllTypedAndCyclicModulesNameTheCause) {
  EXPECT_THAT(Refusal({"%y = OpFAdd %float %n %n"}), HasSubstr("found int where float belongs"));
  EXPECT_THAT(Refusal({"%y = OpIAdd %uint %n %ulong_1"}), HasSubstr("found long"));
  EXPECT_THAT(Refusal({"%y = OpIAdd %ulong %n %n"}), HasSubstr("cannot be of type long"));
  EXPECT_THAT(Refusal({"%y = OpIAdd %uint %y %n"}), HasSubstr("used before it is defined"));
  EXPECT_THAT(Refusal({"%y = OpUndef %s", "%s = OpTypeStruct %s"}),
              HasSubstr("types form a cycle"));
  EXPECT_THAT(Refusal({"OpStore %out %c", "%c = OpSpecConstantOp %uint IAdd %c %c"}),
              HasSubstr("constants form a cycle"));
  EXPECT_THAT(Refusal({R"(
      %c = OpIEqual %bool %n %uint_0
      OpBranchConditional %c %a %b
      %a = OpLabel
      %x = OpIAdd %uint %n %n
      OpBranch %b
      %b = OpLabel
      OpStore %out %x)"}),
              HasSubstr("on a path where it is not defined"));
}

TEST(BrokenInputTest, EveryTruncationIsRefused) {
  const spirv::Words whole = AssembleKernel({"OpStore %out %n"});
  ASSERT_EQ(Refusal(whole), "accepted");
  for (size_t size = 1; size < whole.size(); ++size) {
    ASSERT_THAT(Refusal(std::span(whole).first(size)), HasSubstr("truncated")) << size;
  }
}

TEST(BrokenInputTest, AByteSwappedModuleIsRead) {
  const spirv::Words module = AssembleKernel({"OpStore %out %n"});
  spirv::Words swapped = module;
  for (uint32_t& word : swapped) word = __builtin_bswap32(word);
  EXPECT_EQ(LoadWords(std::as_bytes(std::span(swapped))), module);
}

TEST(LimitsTest, EachIsAcceptedWellAboveRealUseAndRefusedBeyond) {
  EXPECT_EQ(Refusal(CallTree(150, 1)), "accepted");
  EXPECT_THAT(Refusal(CallTree(300, 1)), HasSubstr("calls form a cycle, or nest deeper"));
  EXPECT_EQ(Refusal(CallTree(8, 2)), "accepted");
  EXPECT_THAT(Refusal(CallTree(60, 2)), HasSubstr("limit of"));
  EXPECT_EQ(Refusal(NestedLoops(40)), "accepted");
  EXPECT_THAT(Refusal(NestedLoops(60)), HasSubstr("loops are nested deeper"));

  const auto array = [](const char* length) {
    return Refusal(
        {"%v = OpVariable %p Function\n%e = OpAccessChain %own_uint %v %n\nOpStore %e %n",
         fmt::format("%length = OpConstant %ulong {}\n%a = OpTypeArray %uint %length\n"
                     "%p = OpTypePointer Function %a",
                     length)});
  };
  EXPECT_EQ(array("100000"), "accepted");
  EXPECT_THAT(array("1000000"), HasSubstr("private variables take 4000000 bytes"));
  EXPECT_THAT(array("4611686018427387904"), HasSubstr("larger than the limit"));

  spirv::Words module = AssembleKernel({});
  module[3] = 0xFFFFFFFF;
  EXPECT_THAT(Refusal(module), HasSubstr("id bound"));
}

TEST(CorpusTest, EveryPassLeavesValidCodeWithEveryOption) {
  int lowered = 0;
  for (const spirv::Words& module : CorpusModules(1 << 20)) {
    lowered += LowerStrictly(module) &&
               LowerStrictly(module, {.check_bounds = true, .narrow_types = false});
  }
  // All but the one Shader module with a descriptor.
  EXPECT_GE(lowered, 63);
}

TEST(CorpusTest, SeveralThreadsMakeTheSameBytes) {
  const std::vector<spirv::Words> modules = CorpusModules(8192);
  const auto translate_all = [&] {
    std::vector<spirv::Words> results;
    results.reserve(modules.size());
    for (const spirv::Words& module : modules) results.push_back(Translate(module).module);
    return results;
  };
  std::future<std::vector<spirv::Words>> others[] = {std::async(std::launch::async, translate_all),
                                                     std::async(std::launch::async, translate_all)};
  const std::vector<spirv::Words> own = translate_all();
  for (auto& other : others) EXPECT_TRUE(other.get() == own);
}

TEST(MutationTest, AMutantIsRefusedOrComesOutValid) {
  std::minstd_rand random(2027);
  int accepted = 0;
  int refused = 0;
  for (const spirv::Words& original : CorpusModules(8192)) {
    for (int trial = 0; trial < 40; ++trial) {
      spirv::Words mutant = original;
      MutateModule(mutant, random);
      ++(LowerStrictly(mutant, {.check_bounds = trial % 4 == 0}) ? accepted : refused);
    }
  }
  EXPECT_GT(accepted, 200);
  EXPECT_GT(refused, 200);
}

}  // namespace
}  // namespace clprintf2vk::test

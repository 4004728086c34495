#include "tests/cli/command_fixture.h"

namespace clprintf2vk {
namespace {

using testing::AllOf;
using testing::HasSubstr;

using LanguagesTest = CommandFixture;

constexpr const char* kKernel = R"(kernel void k() { printf("%d\n", VALUE); })";
constexpr const char* kGlsl = R"(#version 450
#extension GL_EXT_debug_printf : enable
void main() { debugPrintfEXT("%d", VALUE); })";
constexpr const char* kHlsl = R"([numthreads(1, 1, 1)] void Start() { printf("%d", VALUE); })";

TEST_F(LanguagesTest, TheExtensionOrXNamesTheLanguage) {
  sandbox.Write("k.ocl", kKernel);
  sandbox.Write("k.glsl", kGlsl);
  sandbox.Write("k.hlsl", kHlsl);
  sandbox.Write("k.clcpp",
                std::string("template <int N> int Twice() { return 2 * N; }\n") + kKernel);
  sandbox.Write("value.h", "#define VALUE 7\n");
  EXPECT_EQ(Output(R"(
    for file in k.ocl k.glsl k.hlsl; do vk-run $file -include value.h -g -Werror; done
    vk-run k.clcpp '-DVALUE=Twice<4>()'
    cp k.glsl misnamed.cl
    vk-run misnamed.cl -x glsl -DVALUE=9
    vk-run -x hlsl - -DVALUE=10 < k.hlsl
    (echo '#include "value.h"'; cat k.ocl) | vk-run -x cl -)"),
            "7\n7\n7\n8\n9\n10\n7\n");
  EXPECT_THAT(Errors(1, "clprintf2vk -x cl - -o out < k.ocl"), HasSubstr("<stdin>:1:"));
}

TEST_F(LanguagesTest, AKernelTakesAPointerToATemplate) {
  sandbox.Write("k.clcpp", R"(
    template <typename T> struct Pair { T a, b; T Sum() const { return a + b; } };
    kernel void k(global Pair<int>* pair) { printf("%d\n", pair->Sum()); })");
  EXPECT_EQ(Output("vk-run k.clcpp --arg 'i32[]=3,4'"), "7\n");
  for (const char* run : {"compiled", "cached"}) {
    EXPECT_THAT(Output("CLPRINTF2VK_CACHE=cache clprintf2vk k.clcpp -o k.spv --depfile -"),
                testing::Not(HasSubstr("/proc")))
        << run;
  }
}

TEST_F(LanguagesTest, ARuleListsIncludedFilesWithAndWithoutTheCache) {
  sandbox.Write("a value.h", "#define VALUE 1");
  sandbox.Write("k.cl", "#include \"a value.h\"\nkernel void k(global int* a) { *a = VALUE; }");
  for (const char* cache : {"off", "cache", "cache"}) {
    EXPECT_THAT(Output(std::string("CLPRINTF2VK_CACHE=") + cache +
                       " clprintf2vk k.cl -o k.spv --depfile -"),
                testing::AllOf(testing::StartsWith("k.spv: k.cl "), HasSubstr("a\\ value.h")))
        << cache;
  }
}

TEST_F(LanguagesTest, WarningsCanBeHiddenOrMadeErrors) {
  sandbox.Write("k.cl", "#warning careful\nkernel void k() {}");
  sandbox.Write("k.glsl", "#version 450\n#extension GL_careful : enable\nvoid main() {}");
  for (const std::string file : {"k.cl", "k.glsl"}) {
    EXPECT_THAT(Errors(0, "clprintf2vk -o k.spv " + file), HasSubstr("careful"));
    EXPECT_EQ(Output("clprintf2vk -o k.spv -w " + file), "");
    EXPECT_THAT(Errors(1, "clprintf2vk -o out -Werror " + file), HasSubstr("careful"));
  }
}

TEST_F(LanguagesTest, AnOptionForAnotherLanguageIsAnError) {
  sandbox.Write("k.hlsl", kHlsl);
  EXPECT_THAT(Errors(2, "clprintf2vk k.hlsl -o out -O1"), HasSubstr("-O applies to OpenCL"));
  EXPECT_THAT(Errors(2, "clprintf2vk k.hlsl -o out --check"), HasSubstr("HLSL shader"));
  EXPECT_THAT(Errors(2, "clprintf2vk k.cl -x spv -o out -Werror"), HasSubstr("-Werror applies"));
  EXPECT_THAT(Errors(2, "clprintf2vk k.clcpp -o out -cl-std=CL1.2"), HasSubstr("C++"));
  EXPECT_THAT(Errors(2, "clprintf2vk k.hlsl -o out -x rust"), HasSubstr("rust"));
  Output("clprintf2vk k.hlsl -o k.spv -DVALUE=1 -O1 --check --skip-unsuited");
}

TEST_F(LanguagesTest, HlslEntryPointsAreFoundByTheirAttribute) {
  sandbox.Write("k.hlsl", R"(
    #define KERNEL(name) [numthreads(1, 1, 1)] void name()
    // [numthreads(1, 1, 1)] void Comment() {}
    KERNEL(First) { printf("first"); }
    KERNEL(Second) { printf("second [numthreads(1, 1, 1)] void Text() "); })");
  EXPECT_EQ(Output("vk-run k.hlsl --entry First"), "first\n");
  EXPECT_THAT(Errors(1, "vk-run k.hlsl"), HasSubstr("--entry takes First or Second\n"));
  EXPECT_THAT(Errors(1, "vk-run k.hlsl --entry main"), HasSubstr("no entry point 'main'"));
}

TEST_F(LanguagesTest, HlslRegistersOfDifferentKindsStayApart) {
  sandbox.Write("k.hlsl", R"(
    RWStructuredBuffer<uint> written : register(u0);
    StructuredBuffer<uint> read : register(t0);
    cbuffer Constants : register(b0) { uint constant; };
    [numthreads(1, 1, 1)] void main() { printf("%u %u %u", constant, read[0], written[0]); })");
  EXPECT_EQ(Output("vk-run k.hlsl --validate --arg 'u32[]=1' --arg 'u32[]=2' --arg 'u32[]=3'"),
            "3 2 1\n");
}

TEST_F(LanguagesTest, HlslBindingsThatDifferAreKept) {
  sandbox.Write("k.hlsl", R"(
    RWStructuredBuffer<uint> a : register(u5, space1);
    [[vk::binding(3)]] StructuredBuffer<uint> b;
    [numthreads(1, 1, 1)] void main() { a[0] = b[0]; })");
  EXPECT_THAT(Output("vk-run k.hlsl --list"),
              AllOf(HasSubstr("a (set 1, binding 5)"), HasSubstr("b (set 0, binding 3)")));
}

}  // namespace
}  // namespace clprintf2vk

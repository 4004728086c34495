#include "clprintf2vk/translate.h"
#include "tests/checks/checked.h"
#include "tests/support/programs.h"

namespace clprintf2vk::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using testing::Not;

class SourceTest : public CheckedTest {};
INSTANTIATE_TEST_SUITE_P(, SourceTest, Levels(), LevelName);

TEST_P(SourceTest, EveryKindOfInlineFunctionHasABody) {
  ExpectClean(R"(
    #define APART __attribute__((noinline))
    APART inline int plain(int x) { return x + 1; }
    APART extern inline int external(int x) { return x * 2; }
    APART static __inline__ int own(int x) { return x - 3; }
    kernel void k(int a) { printf("%d", own(external(plain(a)))); })",
              {ByValue(4)}, "7");
}

TEST_P(SourceTest, TheOptimizerDoesNotHideAnOverrunOfAPrivateArray) {
  for (const std::string body : {
           "int v[4]; for (int i = 0; i <= 4; i++) v[i] = p[i]; p[0] = v[0] + v[3];",
           "int v[4]; for (int i = 0; i < 8; i++) v[i] = 0; p[0] = v[p[1]];",
           "int v[4] = {1, 2, 3, 4}, s = 0; for (int i = 0; i <= 4; i++) s += v[i]; p[0] = s;",
           "int v[4] = {1, 2, 3, p[1]}; p[0] = v[4];",
           "int v[4] = {1, 2, 3, p[1]}; v[4] = 5; p[0] = v[3];",
       }) {
    std::vector<int32_t> p(8);
    EXPECT_THAT(Run("kernel void k(global int* p) {" + body + "}", {ByPointer(p)}).error,
                AllOf(HasSubstr("at offset 16 of"), HasSubstr("which has 16 bytes")))
        << body;
  }
}

TEST_P(SourceTest, TheOptimizerDoesNotHideAnOverrunOfAConstantTable) {
  for (const std::string source : {
           "constant int t[4] = {1, 2, 3, 4}; kernel void k(global int* p) { p[0] = t[4]; }",
           "static constant int t[4] = {7, 7, 7, 7}; kernel void k(global int* p) {"
           "  int i = 0; for (int n = 0; n < 2; ++n, i += 2) p[n] = t[i]; p[2] = t[i]; }",
           "kernel void k(global int* p) { constant int t[4] = {0}; p[0] = t[p[1] + 4]; }",
           "constant struct { int a[4]; } t = {{1, 2}}; kernel void k(global int* p) {"
           "  p[0] = t.a[4]; }",
       }) {
    std::vector<int32_t> p(8);
    EXPECT_THAT(Run(source, {ByPointer(p)}).error,
                AllOf(HasSubstr("at offset 16 of"), HasSubstr("which has 16 bytes")))
        << source;
  }
}

TEST_P(SourceTest, TextThatLooksLikeATableStaysAsItIs) {
  ExpectClean(R"(
    global char a[] = "a constant [2 x i8]";
    constant char b[] = "b global constant [2 x i8]";
    kernel void k() { printf("%s, %s, c constant [2 x i8]\n", a, b); })",
              {}, "a constant [2 x i8], b global constant [2 x i8], c constant [2 x i8]\n");
}

TEST_P(SourceTest, ADifferenceOfPointersIntoOneBufferLeadsToIt) {
  std::vector<int32_t> p{10, 11, 12, 13};
  ExpectClean(R"(
    kernel void k(global int* a, global int* same, int i) {
      global int* b = same + i;
      printf("%d %d", *(a + (b - a)), *(global int*)((global char*)a + ((size_t)b - (size_t)a)));
    })",
              {ByPointer(p), ByPointer(p), ByValue(3)}, "13 13");
}

std::vector<std::string> FeaturesWithout(std::string_view source, const std::string& missing) {
  const TempFolder folder;
  const Module module =
      CompileOpenCl(folder.Write("k.cl", source), {.missing_features = {missing}}).words;
  return Translate(module).reflection.kernels.at(0).features;
}

TEST(SourceFeaturesTest, AMissingFeatureUndefinesItsMacros) {
  const char* source = R"(
    kernel void k(global long* p, global float* x) {
    #if defined(cl_khr_fp64) || defined(__opencl_c_fp64)
      x[0] = x[1] * (double)x[2] + x[3];
    #endif
    #ifdef cl_khr_int64_base_atomics
      atom_inc(p);
    #endif
    })";
  EXPECT_THAT(FeaturesWithout(source, "shaderFloat64"),
              AllOf(Not(Contains("shaderFloat64")), Contains("shaderBufferInt64Atomics")));
  EXPECT_THAT(FeaturesWithout(source, "shaderSharedInt64Atomics"),
              AllOf(Contains("shaderFloat64"), Not(Contains("shaderBufferInt64Atomics"))));
  EXPECT_TRUE(DependsOnFeatures({"shaderFloat64"}));
  EXPECT_FALSE(DependsOnFeatures({"shaderInt8"}));
}

TEST(SourceFeaturesTest, SourceThatNeedsTheFeatureStillCompiles) {
  EXPECT_THAT(FeaturesWithout("kernel void k(global double* p) { p[0] *= p[1]; }", "shaderFloat64"),
              Contains("shaderFloat64"));
}

TEST(SourceOptionsTest, AValueThatStartsWithAtIsNoFileOfOptions) {
  const TempFolder folder;
  const std::string at_file = "@" + folder.Write("options", "A -DB");
  const std::string path =
      folder.Write("k.cl", "#ifdef B\n#error read\n#endif\nkernel void k() {}");
  EXPECT_NO_THROW(CompileOpenCl(path, {.include_folders = {at_file}}));
  EXPECT_THAT([&] { CompileOpenCl(path, {.defines = {at_file}}); },
              testing::ThrowsMessage<Error>(HasSubstr("macro name must be an identifier")));
}

}  // namespace
}  // namespace clprintf2vk::test

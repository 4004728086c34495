#include "tests/cli/command_fixture.h"

namespace clprintf2vk {
namespace {

using testing::HasSubstr;

class LinkingTest : public CommandFixture {
 protected:
  LinkingTest() {
    sandbox.Write("shared.h", "inline int twice(int x) { return 2 * x; }\nstruct Counter;\n");
    sandbox.Write("main.cl", R"(#include "shared.h"
      extern constant int table[3];
      global struct Counter* counter(void);
      int next(global struct Counter*);
      static int own(void) { return 1; }
      kernel void k(int i) {
        next(counter());
        printf("%d %d %d\n", next(counter()), twice(table[i]), own());
      })");
    sandbox.Write("library.cl", R"(#include "shared.h"
      struct Counter { int value; };
      global struct Counter instance = {40};
      constant int table[] = {5, 6, 7};
      static int own(void) { return 2; }
      global struct Counter* counter(void) { return &instance; }
      int next(global struct Counter* c) { return c->value += twice(own()); })");
  }
};

TEST_F(LinkingTest, BothProgramsLinkInEitherOrder) {
  EXPECT_EQ(Output("vk-run main.cl library.cl --arg 2\n"
                   "vk-run -O0 -m32 library.cl --arg 1 main.cl\n"
                   "clprintf2vk main.cl library.cl -o both.spv --depfile both.d\n"
                   "vk-run both.spv --arg 0; grep -c library.cl both.d"),
            "48 14 1\n48 12 1\n48 10 1\n1\n");
}

TEST_F(LinkingTest, EachSourceCallsItsOwnInlineFunction) {
  sandbox.Write("a.cl", R"(
      inline int same(int x) { return x + 1; }
      __attribute__((noinline)) inline int differs(int x) { return 10 * x; }
      int b(int), c(int);
      kernel void k(int i) { printf("%d %d %d %d\n", same(i), differs(i), b(i), c(i)); })");
  sandbox.Write("b.cl", R"(
      #define HELPER __attribute__((noinline)) inline
      HELPER short differs(char x) { return 100 * x; }
      HELPER int same(int x) { return x + 1; }
      int b(int i) { return differs(same(i)); })");
  sandbox.Write("c.cl", "int same(int x) { return -x; } int c(int i) { return same(i); }");
  EXPECT_EQ(Output("vk-run a.cl b.cl c.cl --arg 2; vk-run -O0 c.cl b.cl a.cl --arg 2"),
            "3 20 300 -2\n3 20 300 -2\n");
  sandbox.Write("d.cl", "extern inline int same(int x) { return x; }");
  EXPECT_THAT(Errors(1, "clprintf2vk a.cl c.cl d.cl -o out"),
              HasSubstr("'same' is defined twice, in c.cl and in d.cl"));
}

TEST_F(LinkingTest, NamesAMissingOrRepeatedSymbol) {
  sandbox.Write("other.cl", "int next(global void* p) { return 0; }");
  EXPECT_THAT(Errors(1, "clprintf2vk main.cl other.cl -o out"),
              HasSubstr("unresolved import: 'counter'"));
  EXPECT_THAT(Errors(1, "clprintf2vk main.cl library.cl other.cl -o out"),
              HasSubstr("the function 'next' is defined twice, in library.cl and in other.cl"));
  EXPECT_THAT(Errors(1, "clprintf2vk main.cl main.cl -o out"),
              HasSubstr("the kernel 'k' is defined twice"));
}

TEST_F(LinkingTest, RefusesADeclarationThatDiffersFromTheDefinition) {
  sandbox.Write("use.cl", "int g(int); kernel void k(global int* p) { *p = g(*p); }");
  const auto link_with = [&](const std::string& definition) {
    sandbox.Write("g.cl", definition);
    return Errors(1, "clprintf2vk use.cl g.cl -o out");
  };
  EXPECT_THAT(
      link_with("int g(float x) { return x; }"),
      HasSubstr("'g' is declared with i32(i32) in use.cl, but defined with i32(f32) in g.cl"));
  EXPECT_THAT(link_with("short2 g(int x) { return 1; }"), HasSubstr("defined with i16x2(i32)"));
  EXPECT_THAT(link_with("void g(int x, global int* p) { *p = x; }"),
              HasSubstr("defined with void(i32, pointer)"));
}

TEST_F(LinkingTest, ComparesTheElementsOfVariables) {
  sandbox.Write("use.cl",
                R"(extern constant int t[64]; kernel void k() { printf("%d\n", t[1]); })");
  sandbox.Write("ints.cl", "constant int t[64] = {3, 4};");
  sandbox.Write("floats.cl", "constant float t[] = {3, 4};");
  EXPECT_EQ(Output("vk-run use.cl ints.cl"), "4\n");
  EXPECT_THAT(Errors(1, "clprintf2vk use.cl floats.cl -o out"),
              HasSubstr("'t' is declared with i32 in use.cl, but defined with f32 in floats.cl"));
}

TEST_F(LinkingTest, TwoInputsOfOneNameAreNotOneHeader) {
  sandbox.Write("use.cl", "int g(void); kernel void k(global int* p) { *p = g(); }");
  sandbox.Write("g.cl", "int g(void) { return 1; }");
  EXPECT_THAT(
      Errors(1, "mkdir old; sed s/1/2/ g.cl > old/g.cl; clprintf2vk use.cl g.cl old/g.cl -o out"),
      HasSubstr("the function 'g' is defined twice, in g.cl and in old/g.cl"));
}

TEST_F(LinkingTest, TakesAModuleOfTheSameWidthOnly) {
  sandbox.Write("use.cl", "int seven(void); kernel void k() { printf(\"%d\\n\", seven()); }");
  sandbox.Write("seven.spvasm", R"(
    OpCapability Addresses
    OpCapability Linkage
    OpCapability Kernel
    OpMemoryModel Physical32 OpenCL
    OpDecorate %seven LinkageAttributes "seven" Export
    %int = OpTypeInt 32 0
    %signature = OpTypeFunction %int
    %value = OpConstant %int 7
    %seven = OpFunction %int None %signature
    %entry = OpLabel
    OpReturnValue %value
    OpFunctionEnd)");
  EXPECT_EQ(Output("vk-run seven.spvasm use.cl -m32"), "7\n");
  EXPECT_THAT(Errors(1, "clprintf2vk use.cl seven.spvasm -o out"),
              HasSubstr("use.cl has 64-bit pointers and seven.spvasm has 32-bit ones"));
}

}  // namespace
}  // namespace clprintf2vk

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

TEST_F(LinkingTest, NamesAMissingOrRepeatedSymbol) {
  sandbox.Write("other.cl", "int next(global void* p) { return 0; }");
  EXPECT_THAT(Errors(1, "clprintf2vk main.cl other.cl -o out"),
              HasSubstr("unresolved import: 'counter'"));
  EXPECT_THAT(Errors(1, "clprintf2vk main.cl library.cl other.cl -o out"),
              HasSubstr("the function 'next' is defined twice, in library.cl and in other.cl"));
  EXPECT_THAT(Errors(1, "clprintf2vk main.cl main.cl -o out"),
              HasSubstr("the kernel 'k' is defined twice"));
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

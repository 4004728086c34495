// What the SPIR-V back end of LLVM 22 gets wrong. The sources go through it under
// CLPRINTF2VK_CLANG=clang-22, and the other tests do not need it.

#include <gmock/gmock.h>

#include "runner/compile/mend_for_back_end.h"
#include "tests/language/expect.h"

namespace clprintf2vk::test {
namespace {

TEST(BackEndTest, FaultyBuiltInsGetOtherNames) {
  for (const std::string name : {"_Z14convert_short4Dv4_c", "_Z12vloada_half3mPU3AS1KDh",
                                 "_Z18work_group_barrierj12memory_scope"}) {
    EXPECT_EQ(MendForBackEnd("declare spir_func void @" + name + "()\n"),
              "declare spir_func void @__clprintf2vk_builtin" + name + "()\n");
  }
  for (const char* line : {"  %a = call spir_func float @_Z3sinf(float %b)\n",
                           "@s = constant [18 x i8] c\" @_Z11convert_intc\"\n"}) {
    EXPECT_EQ(MendForBackEnd(line), line);
  }
}

TEST(BackEndTest, ATruncationIsFrozen) {
  EXPECT_EQ(MendForBackEnd("  %low = trunc nuw <2 x i32> %a to <2 x i8>, !dbg !7\n"),
            "  %truncated.0 = trunc nuw <2 x i32> %a to <2 x i8>, !dbg !7\n"
            "  %low = freeze <2 x i8> %truncated.0\n");
}

TEST(BackEndTest, AHiddenBuiltInKeepsItsMeaning) {
  ExpectResults(R"(
      short4 widen(char4) __asm__("__clprintf2vk_builtin_Z14convert_short4Dv4_c");
      uchar clip(int) __asm__("__clprintf2vk_builtin_Z17convert_uchar_sati");
      kernel void test(global long* out, int one) {
        out[0] = widen((char4)(-3 * one)).y;
        out[1] = clip(1000 * one); })",
                {-3, 255});
}

TEST(BackEndTest, ConversionsKeepTheSignOfTheirOperand) {
  ExpectResults(R"(kernel void test(global long* out, int one) {
                  out[0] = convert_long8((char8)(-3 * one)).s5;
                  out[1] = convert_int2((uchar2)(253 * one)).y;
                  out[2] = convert_uint((char)(-3 * one));
                  out[3] = convert_char2_sat((int2)(-1000 * one)).x;
                  out[4] = convert_int_sat(4000000000u * one);
                  out[5] = (short)(100000 * one); })",
                {-3, 253, 4294967293, -128, 2147483647, -31072});
}

TEST(BackEndTest, APrivateArrayOfPointersKeepsItsSize) {
  ExpectResults(R"(kernel void test(global long* out, int one) {
                  global long* places[2];
                  places[0] = out;
                  places[1] = out + 1;
                  if (one > 2) places[one & 1] = out;
                  *(global char*)places[one] = 5;
                  *(global char*)places[one >> 1] = 4; })",
                {4, 5}, {.needs_kernel_abi = true});
}

TEST(BackEndTest, ACopysSourceMayBeLessAlignedThanItStates) {
  Module module = KernelModule({.declarations = R"(%uchar = OpTypeInt 8 0
                                                   %byte_pointer = OpTypePointer CrossWorkgroup %uchar
                                                   %pattern = OpConstant %long 0x0807060504030201
                                                   %four = OpConstant %long 4
                                                   %eight = OpConstant %long 8)",
                                .body = R"(OpStore %out %pattern
                                           %bytes = OpBitcast %byte_pointer %out
                                           %source = OpPtrAccessChain %byte_pointer %bytes %one
                                           %target = OpPtrAccessChain %byte_pointer %bytes %eight
                                           OpCopyMemorySized %target %source %four Aligned 8)"});
  constexpr uint32_t kLlvmBackEnd = 43;
  module[2] = kLlvmBackEnd << 16;
  EXPECT_THAT(ResultsOf(module, 2, {}, {.check_all = true}),
              testing::ElementsAre(0x0807060504030201, 0x05040302));
}

}  // namespace
}  // namespace clprintf2vk::test

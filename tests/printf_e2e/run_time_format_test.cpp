#include <gmock/gmock.h>

#include "tests/support/kernels.h"

namespace clprintf2vk::test {
namespace {

using testing::EndsWith;

/// Prints `operands` with a format from a buffer. `s` has three letters and no terminator, and
/// `wild` points outside it, so the bounds checks stop a kernel that reads what it should not.
std::string Print(const std::string& operands, const std::string& format) {
  const Module module = OpenClModule(
      "kernel void k(constant char* format, global char* s) {\n"
      "  global char* wild = s + 4096;\n"
      "  printf(format, " +
      operands + ");\n}");
  std::vector<char> bytes(format.c_str(), format.c_str() + format.size() + 1);
  std::vector<char> letters{'a', 'b', 'c'};
  return RunForText(module, {ByPointer(bytes), ByPointer(letters)}, {}, {.check = true});
}

TEST(RunTimeFormatTest, AMalformedConversionLeavesItsOperandToTheNext) {
  for (const std::string bad : {"%n", "%*y", "%ls"})
    EXPECT_THAT(Print("s, wild", bad + "|%.2s"), EndsWith("|ab")) << bad;
}

TEST(RunTimeFormatTest, APrecisionIsReadAtItsOwnWidth) {
  EXPECT_EQ(Print(R"(2L, s, 0x100000001L, "long", -0xFFFFFFFFL, "negative")", "%.*s %.*s %.*s"),
            "ab long negative");
}

TEST(RunTimeFormatTest, AStringMayComeAfterManyOperands) {
  std::string operands;
  std::string format;
  for (int i = 0; i < 70; ++i) {
    operands += "0, ";
    format += "%.0d";
  }
  EXPECT_EQ(Print(operands + "s", format + "%.3s"), "abc");
}

}  // namespace
}  // namespace clprintf2vk::test

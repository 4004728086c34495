// The device's reading of a format, against the host's. Given constant characters, the builder
// folds the device's code to its result.

#include "translator/passes/format_scan.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "translator/abi/record.h"
#include "translator/format/format.h"

namespace clprintf2vk {
namespace {

using testing::ElementsAre;

constexpr uint32_t kOperands = 12;
/// All limits from here up copy the same.
constexpr uint32_t kEverything = kMaxCopiedBytes + 1;

uint32_t PrecisionFrom(uint32_t operand) { return 100 + operand; }

/// Every operand can serve both as a string and as a precision.
std::vector<uint32_t> LimitsOnDevice(std::string_view format) {
  ir::Module module;
  ir::Builder b(*module.NewFunction("scan"));
  b.Start(b.function().NewBlock());
  std::vector<FormatScan::Operand> operands(kOperands);
  for (uint32_t i = 0; i < kOperands; ++i) operands[i] = {true, b.U32(PrecisionFrom(i))};
  const FormatScan scan(b, operands);
  ir::Values state = scan.Start();
  for (const char c : format) scan.Read(state, b.U32(static_cast<uint8_t>(c)));

  std::vector<uint32_t> limits;
  for (ir::Value limit : FormatScan::Limits(state)) {
    EXPECT_TRUE(limit->is_constant());
    limits.push_back(std::min<uint64_t>(limit->immediate, kEverything));
  }
  return limits;
}

std::vector<uint32_t> LimitsOnHost(std::string_view format) {
  std::vector<uint32_t> limits(kOperands);
  uint32_t next = 0;
  for (const Conversion& conversion : ParseFormat(format).conversions) {
    if (!conversion.problem.empty()) continue;
    if (conversion.width_is_operand) ++next;
    const uint32_t precision =
        conversion.precision_is_operand ? PrecisionFrom(next++) : conversion.spelling.precision;
    if (conversion.value_class == ValueClass::kString && next < kOperands)
      limits[next] = std::min(precision, kEverything);
    ++next;
  }
  return limits;
}

/// Conversions whose parts come in order, with now and then a stray byte among them.
std::string RandomFormat(std::mt19937& random) {
  const std::vector<std::vector<std::string_view>> parts = {
      {"", "", "", "s", "%%", "%%s"},
      {"%"},
      {"", "", "", "-", "0", "+ #'"},
      {"", "", "*", "7", "120"},
      {"", "", ".", ".*", ".3", ".0", ".8192", ".8193", ".99999999999"},
      {"", "", "", "", "", "", "v", "v1", "v2", "v3", "v04", "v5", "v8", "v16", "v34", "v160"},
      {"", "", "", "", "", "", "", "", "", "h", "hh", "hl", "l", "ll", "lh", "lll", "z", "L"},
      {"s", "s", "s", "s", "s", "p", "c", "d", "X", "a", "G", "n", "%", "$", ""}};
  std::string format;
  for (auto conversions = 1 + random() % 5; conversions > 0; --conversions) {
    for (const auto& choices : parts) {
      format += choices[random() % choices.size()];
      if (random() % 40 == 0) format += static_cast<char>(1 + random() % 255);
    }
  }
  return format;
}

TEST(FormatScanTest, FindsEachStringAndItsPrecision) {
  EXPECT_THAT(LimitsOnDevice("%.3s %p %%s %*.*s %v4hld %-5s %.s"),
              ElementsAre(3, 0, 0, 0, PrecisionFrom(3), 0, kEverything, 0, 0, 0, 0, 0));
}

TEST(FormatScanTest, AMalformedConversionTakesNoOperand) {
  for (const std::string bad : {"%y", "%n", "%*q", "%ls", "%v2s", "%v5d", "%1$", "%5%", "%.*.s"})
    EXPECT_EQ(LimitsOnDevice(bad + " %.9s"), LimitsOnDevice("%.9s")) << bad;
}

TEST(FormatScanTest, AgreesWithTheHostOnEveryLetter) {
  for (int letter = 1; letter < 256; ++letter) {
    const std::string format = '%' + std::string(1, static_cast<char>(letter)) + "s%.4s";
    ASSERT_EQ(LimitsOnDevice(format), LimitsOnHost(format)) << letter;
  }
}

TEST(FormatScanTest, AgreesWithTheHostOnRandomFormats) {
  std::mt19937 random(1);
  int with_strings = 0;
  for (int round = 0; round < 600; ++round) {
    const std::string format = RandomFormat(random);
    const std::vector<uint32_t> expected = LimitsOnHost(format);
    ASSERT_EQ(LimitsOnDevice(format), expected) << format;
    with_strings += std::ranges::max(expected) != 0 ? 1 : 0;
  }
  EXPECT_GT(with_strings, 50);
}

}  // namespace
}  // namespace clprintf2vk

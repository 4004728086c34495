#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "tests/printf/random_conversion.h"
#include "tests/stock_layer/show.h"

// An everyday call has one to three run-time scalars: an integer of any width, a printable
// character, or a float or double from 1e-6 to 1e9, with the usual flags, widths and precisions.

namespace clprintf2vk::test {
namespace {

constexpr uint32_t kKernels = 25;
constexpr uint32_t kCallsPerKernel = 8;
/// Each work-item has values of its own.
constexpr uint32_t kItems = 3;

class EverydayKernel {
 public:
  explicit EverydayKernel(uint64_t seed) : random_(seed) {
    for (uint32_t call = 0; call < kCallsPerKernel; ++call) {
      format_ = operands_ = "";
      lines_ = {};
      AddText(fmt::format("call {}: ", call));
      for (uint32_t count = 1 + random_.Below(3); count > 0; --count) {
        const uint32_t kind = random_.Below(8);
        kind == 0 ? AddCharacter() : kind < 4 ? AddInteger() : AddFloat(kind > 4);
        AddText(std::array{" ", " ", ", ", "|", "", "%% ", "l"}[random_.Below(7)]);
      }
      source += fmt::format("printf(\"{}\\n\"{});\n", format_, operands_);
      for (const std::string& line : lines_) expected.push_back(line + "\n");
    }
    source += "}\n";
  }

  std::string source = "kernel void run(global const ulong* in) { in += get_global_id(0);\n";
  std::vector<uint64_t> input;
  std::vector<std::string> expected;

 private:
  void AddText(const std::string& text) {
    format_ += text;
    for (std::string& line : lines_) line += CPrintf(text);
  }

  std::string NextLayout(std::string_view flags, uint32_t max_precision) {
    std::string layout = "%";
    while (random_.OneIn(3)) layout += flags[random_.Below(flags.size())];
    if (random_.OneIn(3)) layout += std::to_string(2 + random_.Below(20));
    if (max_precision > 0 && random_.OneIn(2))
      layout += fmt::format(".{}", random_.Below(max_precision + 1));
    return layout;
  }

  /// `next` gives a value as C takes it, and `encode` its bits in the input, which `cast` decodes.
  void AddValue(const std::string& conversion, std::string_view cast, const auto& next,
                const auto& encode) {
    format_ += conversion;
    operands_ += fmt::format(", {}(in[{}])", cast, input.size());
    for (std::string& line : lines_) {
      const auto value = next();
      input.push_back(encode(value));
      line += CPrintf(conversion, value);
    }
  }

  void AddCharacter() {
    AddValue(
        NextLayout("-", 0) + 'c', "(char)", [&] { return ' ' + random_.Below(95); },
        std::identity());
  }

  void AddInteger() {
    const char letter = "ddiuxXo"[random_.Below(7)];
    const uint32_t size = random_.Below(5);
    std::string conversion = NextLayout(letter == 'd' || letter == 'i' ? "-+ 0"
                                        : letter == 'u'                ? "-0"
                                                                       : "-#0",
                                        12);
    conversion = conversion + std::array{"hh", "h", "", "l", "ll"}[size] + letter;
    if (size < 3) {
      AddValue(
          conversion, "(uint)", [&] { return static_cast<uint32_t>(random_.NextInteger(32)); },
          std::identity());
    } else {
      AddValue(conversion, "", [&] { return random_.NextInteger(64); }, std::identity());
    }
  }

  /// Short decimals and binary fractions give ties, and values next to them.
  double NextReal() {
    const double power = std::pow(10.0, static_cast<int>(random_.Below(15)) - 6);
    const uint32_t kind = random_.Below(4);
    const double value = kind == 0   ? power * (1 + random_.Below(1800) / 200.0)
                         : kind == 1 ? (1 + random_.Below(1 << 14)) / 64.0
                                     : power * (1 + 9 * std::ldexp(random_.Below(1U << 31), -31));
    return random_.OneIn(3) ? -value : value;
  }

  void AddFloat(bool is_double) {
    const char letter = "fffeggEG"[random_.Below(8)];
    AddValue(
        NextLayout("-+ 0#", 15) + letter, is_double ? "as_double" : "(float)as_double",
        [&] { return is_double ? NextReal() : static_cast<float>(NextReal()); },
        [](double value) { return std::bit_cast<uint64_t>(value); });
  }

  ConversionGenerator random_;
  std::string format_;
  std::string operands_;
  std::array<std::string, kItems> lines_;
};

class EverydayCallsTest : public testing::TestWithParam<uint32_t> {};

TEST_P(EverydayCallsTest, AreExactInOneMessageEach) {
  EverydayKernel kernel(GetParam());
  std::vector<std::string> messages =
      Show(OpenClModule(kernel.source), {Bytes(kernel.input)}, kItems).messages;
  std::ranges::sort(messages);
  std::ranges::sort(kernel.expected);
  EXPECT_EQ(messages, kernel.expected) << kernel.source;
}

INSTANTIATE_TEST_SUITE_P(, EverydayCallsTest, testing::Range(0U, kKernels));

}  // namespace
}  // namespace clprintf2vk::test

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "clprintf2vk/translate.h"
#include "tests/printf/random_kernel.h"
#include "tests/support/kernels.h"
#include "tests/support/programs.h"

namespace clprintf2vk::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

template <typename T>
std::string Bytes(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

struct Shown {
  std::string text;
  std::string warnings;
  Translation translation;
};

/// What a program with none of our code shows for one group of the module's first kernel.
Shown Show(const Module& module, const std::vector<std::string>& arguments = {},
           uint32_t items = 1) {
  Translation translation = Translate(module);
  const TempFolder folder;
  std::vector<std::string> command{BuiltProgram("stock_host"),
                                   folder.Write("module.spv", BytesOf(translation.module)),
                                   folder.Write("module.json", ToJson(translation.reflection)),
                                   translation.reflection.kernels.at(0).name,
                                   std::to_string(items),
                                   "1",
                                   "1"};
  for (const std::string& bytes : arguments) {
    command.push_back(folder.Write(std::to_string(command.size()), bytes));
  }
  // The default buffer holds about twenty lines.
  const std::string settings =
      folder.Write("vk_layer_settings.txt", "khronos_validation.printf_buffer_size = 4000000\n");
  const ProgramResult result = RunProgram(
      command,
      {.environment = {{"VK_LAYER_SETTINGS_PATH", settings}, {"XDG_DATA_HOME", folder.path()}}});
  EXPECT_EQ(result.status, 0) << result.errors;
  return {result.output, result.errors, std::move(translation)};
}

/// A shader in which invocation i runs `body` with `x` set to element i of a buffer. It uses
/// Int64, as kernels do.
Module ShaderOver(std::string_view type, size_t count, std::string_view body) {
  return GlslModule(fmt::format(R"(#version 460
      #extension GL_EXT_debug_printf : require
      #extension GL_EXT_shader_explicit_arithmetic_types : require
      layout(local_size_x = {1}) in;
      layout(binding = 0) buffer B {{ {0} values[]; }};
      void main() {{ uint i = uint(uint64_t(gl_LocalInvocationIndex)); {0} x = values[i]; {2} }})",
                                type, count, body));
}

TEST(StockLayerShaderTest, ShowsGlslAsTheLayerWould) {
  const Shown shown = Show(ShaderOver("int", 2, R"(
      debugPrintfEXT("%u: %v2d %5.2f %d %ul %lu %ld\n", i, ivec2(x, 1), x / 8.0, x < 0, uint64_t(x), uint64_t(x), int64_t(x));)"),
                           {Bytes<int>({-3, 10})});
  EXPECT_THAT(SortedLines(shown.text),
              ElementsAre("0: -3, 1 -0.38 1 fffffffffffffffd 18446744073709551613 -3",
                          "1: 10, 1  1.25 0 a 10 10"));
  EXPECT_THAT(shown.warnings, Not(HasSubstr("DEBUG-PRINTF")));
  EXPECT_THAT(shown.translation.inexact_calls, IsEmpty());
}

/// Prints each value with each format, and expects C's text, one message a call.
template <typename T>
void ExpectExact(std::string_view type, const std::vector<std::string>& formats,
                 const std::vector<T>& values) {
  std::string body;
  std::vector<std::string> expected;
  for (const std::string& format : formats) {
    body += fmt::format("debugPrintfEXT(\"%u [{}]\\n\", i, x);", format);
    for (uint32_t i = 0; i < values.size(); ++i)
      expected.push_back(CPrintf("%u [" + format + "]", i, values[i]));
  }
  std::ranges::sort(expected);
  const std::vector<std::string> lines =
      SortedLines(Show(ShaderOver(type, values.size(), body), {Bytes(values)}).text);
  ASSERT_EQ(lines.size(), expected.size());
  for (size_t i = 0; i < lines.size(); ++i) ASSERT_EQ(lines[i], expected[i]);
}

TEST(StockLayerShaderTest, ShowsIntegersExactlyWithFlagsThatTheLayerLacks) {
  ConversionGenerator generator(1);
  std::vector<uint32_t> words{0, 0x80000000, 0x7FFFFFFF};
  std::vector<uint64_t> longs{0, 1ULL << 63, ~0ULL >> 1, 1ULL << 32};
  while (words.size() < 128) words.push_back(generator.NextInteger(32));
  while (longs.size() < 128) longs.push_back(generator.NextInteger(64));
  ExpectExact("uint", {"%-6d", "%+d", "% 05i", "%#x", "%#.0o", "%-#7X", "%hhd", "%hu", "%d%%"},
              words);
  ExpectExact("uint64_t", {"%ld", "%+6ld", "%016lx", "%lX", "%#lo", "%-4lu", "%.3ld"}, longs);
}

TEST(StockLayerShaderTest, ShowsFloatsExactly) {
  ConversionGenerator generator(2);
  std::vector<float> values;
  while (values.size() < 128)
    values.push_back(std::bit_cast<float>(static_cast<uint32_t>(generator.NextFloat(32))));
  ExpectExact("float", {"%F", "%+.3e", "% 012G", "%a", "%#9.2f"}, values);
}

TEST(StockLayerShaderTest, ShowsModestDoublesExactlyWithF) {
  ConversionGenerator generator(3);
  std::vector<double> values{0.1,           -0.0,        0.5,           1.5,     2.5,
                             -0.9999999999, 16777215.75, 1e300 * 1e300, 0x1p100, 5e-324};
  while (values.size() < 512) {
    const auto value = std::bit_cast<double>(generator.NextFloat(64));
    if (std::fabs(value) < 0x1p24) values.push_back(value);
  }
  ExpectExact("double", {"%f", "%.0f", "%12.1f", "%020.9f", "%.10f", "%.18f"}, values);
}

TEST(StockLayerShaderTest, MarksADoubleThatItCannotShowExactly) {
  const std::vector<double> values{0.25,       0.1,       -123456789.5,    0x1.8p1000,
                                   -0x1p-1030, -INFINITY, 0x1.ffffffffp127};
  const Shown shown =
      Show(ShaderOver("double", values.size(), R"(debugPrintfEXT("%u %.12e\n", i, x);)"),
           {Bytes(values)});
  EXPECT_THAT(SortedLines(shown.text),
              ElementsAre("0 2.500000000000e-01", "1 ~1.000000e-01", "2 ~-1.234568e+08",
                          "3 ~1.5*2^1000", "4 ~-0.00390625*2^-1022", "5 -inf", "6 ~2*2^127"));
  EXPECT_THAT(shown.translation.inexact_calls, SizeIs(1));
}

TEST(StockLayerShaderTest, KeepsManyWideIntegersInOneMessage) {
  const Shown shown = Show(ShaderOver("int64_t", 2, R"(
      debugPrintfEXT("%u %v4ld %3ld %lu\n", i, i64vec4(x), x, -x);)"),
                           {Bytes<int64_t>({-2, -(1LL << 40)})});
  const std::string wide = "(long)0xffffff0000000000";
  EXPECT_THAT(SortedLines(shown.text),
              ElementsAre("0 -2, -2, -2, -2  -2 2",
                          fmt::format("1 {0}, {0}, {0}, {0} {0} 1099511627776", wide)));
}

TEST(StockLayerKernelTest, AvoidsTheLayersParsingFaults) {
  const std::string lengthy = std::string(899, '.') + "日本" + std::string(3000, '-');
  const Shown shown = Show(OpenClModule(R"(kernel void run(uint x) {
      printf("%ulines %d%d%% %x%%\n%%lu %%ul %u\n", x, x, x, x, x);
      printf("");
      printf("%700u%700u\n", x, x);
      printf(")" + lengthy + R"(%u\n", x); })"),
                           {Bytes<int>({12})});
  EXPECT_EQ(shown.text,
            "12lines 1212% c%\n%lu %ul 12\n" + CPrintf("%700u%700u\n", 12, 12) + lengthy + "12\n");
}

TEST(StockLayerKernelTest, ShowsPromotedOperandsAndStrings) {
  const Module module = OpenClModule(R"(
      #pragma OPENCL EXTENSION cl_khr_fp16 : enable
      constant char* constant kNames[] = {"zero", "100%", "two"};
      constant int kSquares[] = {0, 1, 4};
      kernel void run(char c, ushort s, double d, global const half2* h, global const char4* v) {
        int i = get_global_id(0);
        printf("%d %c %-5s|%s %d %hhu %hd %f %v2hg %v4hhd %v4hhx\n", kSquares[i], 'k', kNames[i],
               i == 1 ? "one" : "other", c, c, s, d, h[i], *v, *v);
      })");
  const Shown shown = Show(module,
                           {Bytes<int8_t>({-100}), Bytes<uint16_t>({60000}), Bytes<double>({0.1}),
                            Bytes<uint16_t>({0x3C00, 0x8001, 0x7C00, 0x8000, 0x7BFF, 0x7E00}),
                            Bytes<int8_t>({1, -2, 3, -4})},
                           3);
  const std::string scalars = " -100 156 -5536 0.100000 ";
  const std::string vectors = " 1,-2,3,-4 1,fe,3,fc";
  EXPECT_THAT(SortedLines(shown.text),
              ElementsAre("0 k zero |other" + scalars + "1,-5.96046e-08" + vectors,
                          "1 k 100% |one" + scalars + "inf,-0" + vectors,
                          "4 k two  |other" + scalars + "65504,nan" + vectors));
  EXPECT_THAT(shown.warnings, Not(HasSubstr("DEBUG-PRINTF")));
}

TEST(StockLayerKernelTest, SaysWhatItCannotShow) {
  const Module module = OpenClModule(R"(
      kernel void run(global const char* text, int width) {
        printf("%c ", text[0]);
        printf("%s ", text);
        printf("[%*d] ", width, width);
        printf("[%*d]\n", 3, width);
      })");
  const Shown shown = Show(module, {std::string("A\0\0\0", 4), Bytes<int>({5})});
  EXPECT_EQ(shown.text, "\\x41 <run-time string> [5] [  5]\n");
  EXPECT_THAT(shown.translation.inexact_calls, SizeIs(3));
}

TEST(StockLayerKernelTest, IsExactForEveryRandomCallThatIsNotListed) {
  const RandomKernel kernel(1, 30, 1);
  const Shown shown = Show(OpenClModule(kernel.source), {Bytes(kernel.input)});
  std::set<int> listed;
  for (const InexactCall& call : shown.translation.inexact_calls) {
    listed.insert(std::stoi(*shown.translation.reflection.sites[call.site].format));
  }
  const std::vector<std::string> lines = Lines(shown.text);
  ASSERT_EQ(lines.size(), kernel.expected_lines.size());
  EXPECT_LT(listed.size(), lines.size() / 2);
  for (size_t i = 0; i < lines.size(); ++i) {
    if (!listed.contains(i)) {
      EXPECT_EQ(lines[i], kernel.expected_lines[i]) << kernel.calls[i][0].format;
    }
  }
}

}  // namespace
}  // namespace clprintf2vk::test

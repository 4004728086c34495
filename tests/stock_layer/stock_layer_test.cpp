#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

#include "clprintf2vk/translate.h"
#include "tests/printf/random_kernel.h"
#include "tests/stock_layer/show.h"
#include "translator/spirv/code.h"

namespace clprintf2vk::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;
using testing::UnorderedElementsAre;

/// A shader in which invocation i runs `body` with `x` set to element i of a buffer.
Module ShaderOver(std::string_view type, size_t count, std::string_view body) {
  return GlslModule(fmt::format(R"(#version 460
      #extension GL_EXT_debug_printf : require
      #extension GL_EXT_shader_explicit_arithmetic_types : require
      layout(local_size_x = {1}) in;
      layout(binding = 0) buffer B {{ {0} values[]; }};
      void main() {{ uint i = gl_LocalInvocationIndex; {0} x = values[i]; {2} }})",
                                type, count, body));
}

TEST(StockLayerShaderTest, ShowsGlslAsTheLayerWould) {
  const Shown shown = Show(ShaderOver("int", 2, R"(
      debugPrintfEXT("%u: %v2d %5.2f %d %ul %lu %ld\n", i, ivec2(x, 1), x / 8.0, x < 0, uint64_t(x), uint64_t(x), int64_t(x));)"),
                           {Bytes<int>({-3, 10})});
  EXPECT_THAT(SortedLines(shown.text),
              ElementsAre("0: -3, 1 -0.38 1 fffffffffffffffd 18446744073709551613 -3",
                          "1: 10, 1  1.25 0 a 10 10"));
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
      expected.push_back(CPrintf("%u [" + format + "]\n", i, values[i]));
  }
  std::vector<std::string> messages =
      Show(ShaderOver(type, values.size(), body), {Bytes(values)}).messages;
  std::ranges::sort(expected);
  std::ranges::sort(messages);
  ASSERT_EQ(messages.size(), expected.size());
  for (size_t i = 0; i < messages.size(); ++i) ASSERT_EQ(messages[i], expected[i]);
}

TEST(StockLayerShaderTest, ShowsIntegersExactlyWithFlagsThatTheLayerLacks) {
  ConversionGenerator generator(1);
  std::vector<uint32_t> words{0, 0x80000000, 0x7FFFFFFF};
  std::vector<uint64_t> longs{0, 1ULL << 63, ~0ULL >> 1, 1ULL << 32};
  while (words.size() < 128) words.push_back(generator.NextInteger(32));
  while (longs.size() < 128) longs.push_back(generator.NextInteger(64));
  ExpectExact("uint", {"%-6d", "%+d", "% 05i", "%#x", "%#.0o", "%-#7X", "%hhd", "%hu", "%d%%"},
              words);
  ExpectExact("uint64_t",
              {"%ld", "%+6ld", "%016lx", "%lX", "%#lo", "%-4lu", "%.3ld", "%#lx", "%-+22.20ld"},
              longs);
}

TEST(StockLayerShaderTest, ShowsFloatsExactly) {
  ConversionGenerator generator(2);
  std::vector<float> values;
  while (values.size() < 128)
    values.push_back(std::bit_cast<float>(static_cast<uint32_t>(generator.NextFloat(32))));
  ExpectExact("float", {"%F", "%+.3e", "% 012G", "%a", "%#9.2f", "%-8.3f", "%+12g"}, values);
}

/// Hard cases, and then random values below `limit`.
std::vector<double> Doubles(double limit) {
  ConversionGenerator generator(3);
  std::vector<double> values{0.1,           -0.0,         0.5,      1.5,        2.5,
                             0.15,          999999.5,     1234565,  1e15,       -INFINITY,
                             NAN,           5e-324,       0x1p-126, 9.99995e-5, 99999999.9999999,
                             -0.9999999999, 10000000000.5};
  while (values.size() < 128) {
    const auto value = std::bit_cast<double>(generator.NextFloat(64));
    if (std::fabs(value) < limit) values.push_back(value);
  }
  return values;
}

// These shaders have no 64-bit integers.
TEST(StockLayerShaderTest, ShowsDoublesBelowTheLimitExactlyWithF) {
  ExpectExact("double", {"%f", "%.0f", "%-12.1f", "%+020.9f", "%#.0F", "% .18f", "%.40f"},
              Doubles(0x1p56));
}

TEST(StockLayerShaderTest, ShowsEveryDoubleExactlyWithE) {
  ExpectExact("double", {"%e", "%.0E", "%+014.3e", "%-26.16e", "%.40e"}, Doubles(INFINITY));
}

TEST(StockLayerShaderTest, ShowsEveryDoubleExactlyWithG) {
  ExpectExact("double", {"%g", "%+.0G", "%#.3g", "%012g", "%#9G", "%+-12.15g", "%.17g"},
              Doubles(INFINITY));
}

TEST(StockLayerShaderTest, MarksADoubleThatItCannotShowExactly) {
  const std::vector<double> values{0.1, 0x1p100, -1e20, 0x1.8p1000};
  const Shown shown =
      Show(ShaderOver("double", values.size(), R"(debugPrintfEXT("%u %.1f %a\n", i, x, x);)"),
           {Bytes(values)});
  EXPECT_THAT(SortedLines(shown.text),
              ElementsAre("0 0.1 ~0x1.99999ap-4", "1 1267650600228229401496703205376.0 0x1p+100",
                          "2 ~-100000002004087734272.0 ~-0x1.5af1d8p+66",
                          "3 ~12582912.0*2^977 ~0x1.8p+23*2^977"));
  EXPECT_THAT(shown.translation.inexact_calls, SizeIs(1));
}

TEST(StockLayerShaderTest, KeepsManyWideIntegersInOneMessage) {
  const Shown shown = Show(ShaderOver("int64_t", 2, R"(
      debugPrintfEXT("%u %v4ld %3ld %lu\n", i, i64vec4(x), x, -x);)"),
                           {Bytes<int64_t>({-2, -(1LL << 40)})});
  EXPECT_THAT(shown.messages,
              UnorderedElementsAre("0 -2, -2, -2, -2  -2 2\n",
                                   fmt::format("1 -{0}, -{0}, -{0}, -{0} -{0} {0}\n", 1LL << 40)));
}

size_t CountDebugPrintfs(const Module& module) {
  const spirv::Editor editor(module);
  const spirv::Id set = editor.FindImport(spirv::kDebugPrintfSet);
  return std::ranges::count_if(spirv::SplitModule(module), [&](const spirv::Instruction& inst) {
    return inst.op() == spv::Op::OpExtInst && inst[3] == set;
  });
}

TEST(StockLayerKernelTest, PrintsLikeCallsFromOneInstructionInTheirOrder) {
  const std::vector<std::string> labels{"é=", "è=", "", "100%%=", "longer label=", "é="};
  std::string calls;
  std::vector<int64_t> longs;
  std::vector<double> doubles;
  std::vector<std::string> expected;
  for (size_t i = 0; i < labels.size(); ++i) {
    const std::string format = labels[i] + "%ld %f %g" + (i % 2 == 0 ? "l" : "");
    calls += fmt::format("printf(\"{0}\\n\", l[{1}], d[{1}], -d[{1}]);", format, i);
    longs.push_back(-5'000'000'000'000 * static_cast<int64_t>(i));
    doubles.push_back(0.1 * std::pow(-37.0, i));
    expected.push_back(CPrintf(format + "\n", longs[i], doubles[i], -doubles[i]));
  }
  const auto show = [&](const std::string& body) {
    return Show(OpenClModule("kernel void run(global long* l, global double* d) {" + body + "}"),
                {Bytes(longs), Bytes(doubles)});
  };
  const Shown straight = show(calls);
  EXPECT_EQ(straight.messages, expected);
  EXPECT_EQ(CountDebugPrintfs(straight.translation.module), 1);

  // In a loop of the kernel's they must not add iterations.
  const Shown looped = show("for (long i = l[0]; i < 1; ++i) {" + calls + "}");
  EXPECT_EQ(looped.messages, expected);
  EXPECT_GE(CountDebugPrintfs(looped.translation.module), labels.size());
}

TEST(StockLayerShaderTest, DefersACallOnlyToOneThatAlwaysFollows) {
  const Shown shown = Show(ShaderOver("double", 3, R"(
      debugPrintfEXT("a %g", x);
      for (uint n = 0; n < i; ++n) x *= 10;
      debugPrintfEXT("b %g", x);
      if (i == 0) return;
      debugPrintfEXT("c %g", x);
      if (i == 1) debugPrintfEXT("d %g", x); else debugPrintfEXT("e %g", x);
      debugPrintfEXT("f %g", x);)"),
                           {Bytes<double>({1, 2, 3})});
  EXPECT_THAT(shown.messages,
              UnorderedElementsAre("a 1", "a 2", "a 3", "b 1", "b 20", "b 300", "c 20", "c 300",
                                   "d 20", "e 300", "f 20", "f 300"));
  EXPECT_EQ(CountDebugPrintfs(shown.translation.module), 5);
}

TEST(StockLayerKernelTest, ShowsCudasClassicTest) {
  const Shown shown = Show(OpenClModule(R"(kernel void run(char c, int i, float f, double d) {
      printf("%c %d %d %f %f %s\n", c, i, i + 1, f, d, "hello"); })"),
                           {"a", Bytes<int>({2}), Bytes<float>({4.5F}), Bytes<double>({0.1})});
  EXPECT_THAT(shown.messages, ElementsAre("a 2 3 4.500000 0.100000 hello\n"));
}

TEST(StockLayerKernelTest, ShowsEveryCharacter) {
  const Shown shown = Show(OpenClModule(R"(kernel void run() {
      int c = get_global_id(0);
      printf("%c%cl[%3c][%-3c]", c, 255 - c, c, c); })"),
                           {}, 128);
  const auto spell = [](int c) { return c == 0 ? "\\0" : std::string(1, static_cast<char>(c)); };
  std::vector<std::string> expected(128);
  for (int c = 0; c < 128; ++c) {
    expected[c] = fmt::format("{0}{1}l[{0:>3}][{0:<3}]", spell(c), spell(255 - c));
  }
  EXPECT_THAT(shown.messages, testing::UnorderedElementsAreArray(expected));
}

TEST(StockLayerKernelTest, ShowsPointers) {
  const std::vector<uint64_t> values{0, 0x7F0012345678};
  const Shown shown = Show(OpenClModule(R"(kernel void run(global const ulong* in) {
      global void* p = (global void*)in[get_global_id(0)];
      printf("%p [%-16p]", p, p); })"),
                           {Bytes(values)}, 2);
  EXPECT_THAT(shown.messages, UnorderedElementsAre("(nil) [(nil)           ]",
                                                   "0x7f0012345678 [0x7f0012345678  ]"));
}

TEST(StockLayerKernelTest, ShowsRunTimeStringsInOneMessage) {
  const Module module = OpenClModule(R"(kernel void run(global const char* text) {
      int i = get_global_id(0);
      global const char* s = i == 4 ? 0 : text + (i == 0 ? 49 : i == 1 ? 46 : i == 2 ? 1 : 0);
      printf("%d [%s] [%-8.6s]\n", i, s, s); })");
  const std::string tail = "100% of é, " + std::string(33, 'x') + "end";
  const Shown shown = Show(module, {">" + tail + std::string(3, '\0')}, 5);
  EXPECT_THAT(shown.messages,
              UnorderedElementsAre(
                  "0 [] [        ]\n", "1 [end] [end     ]\n", "2 [" + tail + "] [100% o  ]\n",
                  "3 [>" + tail.substr(0, 47) + "~...] [>100%   ]\n", "4 [(null)] [(null)  ]\n"));
  EXPECT_THAT(shown.translation.inexact_calls, SizeIs(1));
}

TEST(StockLayerKernelTest, SaysThatAWorkItemStopped) {
  const Module module = OpenClModule(R"(kernel void run(int x) {
      printf("before\n");
      if (x == 1) __builtin_trap();
      printf("after\n"); })");
  EXPECT_THAT(Show(module, {Bytes<int>({1})}).messages,
              ElementsAre("before\n", HasSubstr("stopped at a trap")));
}

TEST(StockLayerKernelTest, PlainFormatsPassTheLayersCheck) {
  const Module module = OpenClModule(R"(kernel void run(global const char* s, long l, double d) {
      printf("%c %s %ld %g %+5d\n", s[0], s, l, d, s[0]);
      printf("%05d %.2f\n", s[0], (float)d); })");
  const Shown shown =
      Show(module, {std::string("A\0\0\0", 4), Bytes<int64_t>({-2}), Bytes<double>({0.1})}, 1,
           {.plain_printf = true});
  EXPECT_THAT(shown.messages,
              ElementsAre("\\x41 <run-time string> (long)0xffffffff'fffffffe ~1.000000e-1    65\n",
                          "00065 0.10\n"));
  EXPECT_THAT(shown.translation.inexact_calls, SizeIs(1));
  EXPECT_THAT(shown.warnings, Not(HasSubstr("DEBUG-PRINTF")));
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
}

TEST(StockLayerKernelTest, SaysWhatItCannotShow) {
  const Module module = OpenClModule(R"(
      kernel void run(constant char* text, int width) {
        printf(text, width);
        printf("[%*d] ", width, width);
        printf("[%*d]\n", 3, width);
      })");
  const Shown shown = Show(module, {std::string("%d\0\0", 4), Bytes<int>({5})});
  EXPECT_EQ(shown.text, "<run-time format> 0x5\n[~5] [  5]\n");
  EXPECT_THAT(shown.translation.inexact_calls, SizeIs(2));
}

TEST(StockLayerKernelTest, MarksEachValueWhoseWidthOrPrecisionIsNotItsOwn) {
  const Module module = OpenClModule(R"(
      kernel void run(int n) {
        printf("%.*f %.*s %*c %*.*ld %d\n", n, n * 0.25f, n, "abcd", n, 'x', n, n, (long)n, n);
        printf("%900d\n", n);
        printf("%.900d\n", 7);
      })");
  const Shown shown = Show(module, {Bytes<int>({2})});
  EXPECT_EQ(shown.text, "~0.5 ~abcd ~x ~2 2\n" + CPrintf("~%800d\n~%.800d\n", 2, 7));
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

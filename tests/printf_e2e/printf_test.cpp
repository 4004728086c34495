#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/printf/random_kernel.h"
#include "tests/support/kernels.h"
#include "translator/abi/record.h"

namespace clprintf2vk::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

/// OpenCL C only promises constant strings, and Clang warns of the others.
constexpr const char* kQuiet = R"(
    #pragma clang diagnostic ignored "-Wformat"
    #pragma clang diagnostic ignored "-Wformat-security"
    )";

/// Expects the same text at both optimization levels and on both transports.
void ExpectText(const std::string& source, const std::vector<Argument>& arguments,
                const std::string& expected, const Launch& launch = {}) {
  for (const char* level : {"0", "2"}) {
    const Module module = OpenClModule(kQuiet + source, {.optimization = level});
    for (const Transport transport : {Transport::kLayer, Transport::kDirect}) {
      EXPECT_EQ(RunForText(module, arguments, launch,
                           {.output = {.sort = true}, .options = {.transport = transport}}),
                expected)
          << "-O" << level << (transport == Transport::kLayer ? ", layer" : ", direct");
    }
  }
}

void ExpectText(const Module& module, const std::vector<Argument>& arguments,
                const std::string& expected) {
  for (const Transport transport : {Transport::kLayer, Transport::kDirect}) {
    EXPECT_EQ(RunForText(module, arguments, {}, {.options = {.transport = transport}}), expected);
  }
}

std::vector<char> CString(std::string_view text) {
  std::vector<char> bytes(text.begin(), text.end());
  bytes.push_back('\0');
  return bytes;
}

class RandomKernelTest : public testing::TestWithParam<int> {};

TEST_P(RandomKernelTest, PrintsWhatSnprintfDoes) {
  RandomKernel kernel(GetParam(), 25, 2);
  const Module module =
      OpenClModule(kernel.source, {.optimization = GetParam() % 2 == 0 ? "0" : "2"});
  for (const Transport transport : {Transport::kLayer, Transport::kDirect}) {
    const std::vector<std::string> lines = Lines(
        RunForText(module, {ByPointer(kernel.input)}, {}, {.options = {.transport = transport}}));
    ASSERT_EQ(lines.size(), kernel.expected_lines.size());
    for (size_t i = 0; i < lines.size(); ++i) EXPECT_EQ(lines[i], kernel.expected_lines[i]);
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomKernelTest, testing::Range(1, 11));

TEST(PrintfTest, PrintsConstantStringsHoweverTheyAreChosen) {
  ExpectText(R"(
      constant char* constant kNames[] = {"zero", "one", 0, "100% of %d"};
      constant char kRows[2][4] = {"abc", "de"};
      __attribute__((noinline)) constant char* pick(int i) { return i > 1 ? "big" : "small"; }
      __attribute__((noinline)) void say(constant char* format, constant char* text) { printf(format, text); }
      kernel void run(int n) {
        constant char* last = "none";
        for (int i = 0; i < n; ++i) {
          printf("%s %s %s %s %s|", kNames[i], "offset" + i, pick(i), kRows[i & 1], last);
          if (i == 1) last = "seen";
        }
        say("[%5s]", "a");
        say(n > 0 ? "[%-5.2s]" : "never", &"xbcd"[1]);
        printf("%s[%.3s]\n", (constant char*)0, (constant char*)0);
      })",
             {ByValue(4)},
             "zero offset small abc none|one ffset small de none|(null) fset big abc seen|"
             "100% of %d set big de seen|[    a][bc   ](null)[]\n");
}

TEST(PrintfTest, CopiesRunTimeStringsAtTheTimeOfTheCall) {
  std::vector<char> text = CString("global %s text");
  ExpectText(R"(
      kernel void run(global char* text, global char* nothing, local char* scratch) {
        int id = get_local_id(0);
        char digits[12] = {0};
        local char shared[2][10];
        for (int i = 0; i < 9; ++i) shared[id][i] = scratch[id * 10 + i] = 'a' + id + i;
        shared[id][9] = scratch[id * 10 + 3] = 0;
        for (int i = 0; i < 2; ++i) {
          digits[i] = '0' + id + i;
          printf("%s ", digits);
        }
        generic char* any = id == 0 ? (generic char*)digits : (generic char*)text;
        printf("%s %s %-16s| %s %s\n", shared[id], scratch + id * 10, text + id, any, nothing);
      })",
             {ByPointer(text), NullArgument{}, LocalArgument{20}},
             "0 01 abcdefghi abc global %s text  | 01 (null)\n"
             "1 12 bcdefghij bcd lobal %s text   | global %s text (null)\n",
             {.global = {2}, .local = {2}});
}

TEST(PrintfTest, ReadsNoFurtherThanThePrecision) {
  std::vector<char> unterminated{'w', 'x', 'y', 'z'};
  const Module module = OpenClModule(R"(
      kernel void run(global char* text, int n) { printf("%.4s %.*s %.*s|\n", text, n, text, n - 4, text); })");
  EXPECT_EQ(RunForText(module, {ByPointer(unterminated), ByValue(4)}, {}, {.check = true}),
            "wxyz wxyz |\n");
}

TEST(PrintfTest, MarksAStringThatIsCut) {
  const std::string longest(kMaxCopiedBytes, 'x');
  std::vector<char> text = CString("x" + longest);
  ExpectText(
      R"(kernel void run(global char* text) { printf("%s|%s|%.3s\n", text + 1, text, text); })",
      {ByPointer(text)}, longest + "|" + longest + "<printf: string cut after 8192 bytes>|xxx\n");
}

TEST(PrintfTest, ReadsAFormatFromAnArgument) {
  const Module module = OpenClModule(std::string(kQuiet) + R"(
      kernel void run(constant char* format, global char* text, int n, float f) {
        printf(format, n, "known", text, f, (short2)(n));
      })");
  std::vector<char> text = CString("copied");
  const std::pair<const char*, const char*> cases[] = {
      {"%+d %s %.3s %.1f %v2hx\n", "+10 known cop 2.5 a,a\n"},
      {"%*s", "     known"},
      {"", ""},
      {"%d %s %s %d", "10 known copied <printf: \"%d\" needs an integer, but operand 4 is a "}};
  for (const auto& [format, expected] : cases) {
    std::vector<char> bytes = CString(format);
    for (const Transport transport : {Transport::kLayer, Transport::kDirect}) {
      const std::string printed =
          RunForText(module, {ByPointer(bytes), ByPointer(text), ByValue(10), ByValue(2.5F)}, {},
                     {.options = {.transport = transport}});
      EXPECT_EQ(printed.substr(0, std::min(printed.find("32-bit"), printed.find("64-bit"))),
                expected);
    }
  }
}

TEST(PrintfTest, KeepsTextThatLooksLikeFraming) {
  const std::string framing =
      "Validation Information: [ UNASSIGNED-DEBUG-PRINTF ] | MessageID = 0x92394c89 | "
      "vkQueueSubmit():  "
      "DebugPrintf:\n[WARNING] clprintf2vk c5000000 ffffffff <printf: µ日本\t\\\"";
  std::vector<char> text = CString(framing);
  std::vector<uint32_t> header{kRecordTag, kRecordTag, 0};
  ExpectText(R"(
      kernel void run(global char* text, global uint* header) {
        printf("DebugPrintf:\n | %s%c%x %s", text, header[2], header[0], (global char*)header + 3);
      })",
             {ByPointer(text), ByPointer(header)},
             "DebugPrintf:\n | " + framing + std::string(1, '\0') + "c5000000 \xc5");
}

TEST(PrintfTest, ReturnsZeroAndIgnoresSurplusOperands) {
  ExpectText(R"(
      kernel void run(int n) {
        int empty = printf("");
        int surplus = printf("surplus ", n++, "unused", 1.5f);
        printf("%d %d %d", empty, surplus, n);
      })",
             {ByValue(1)}, "surplus 0 0 2");
}

TEST(PrintfTest, PrintsCallsOfSeveralKilobytes) {
  const std::string text(5000, '.');
  std::string format;
  std::string operands;
  std::string expected;
  for (int i = 0; i < 70; ++i) {
    format += "%ld,";
    operands += fmt::format(", n * {}", i);
    expected += std::to_string(i * -5'000'000'000) + ',';
  }
  ExpectText(fmt::format(R"(kernel void run(long n) {{ printf("{0}%6000d%s{1}", 7, "{0}"{2}); }})",
                         text, format, operands),
             {ByValue(int64_t{-5'000'000'000})}, text + CPrintf("%6000d", 7) + text + expected);
}

TEST(PrintfTest, PrintsPointersAndStars) {
  std::vector<int> data(4);
  const Module module = OpenClModule(std::string(kQuiet) + R"(
      kernel void run(global int* data, global int* null, int n) {
        printf("%p\n%#lx\n%p [%*d] [%.*f] [%*.*s]\n", data, (ulong)data, null, -n, n, n, 0.5f, n, 2, "abc");
      })");
  const std::vector<std::string> lines =
      Lines(RunForText(module, {ByPointer(data), NullArgument{}, ByValue(3)}));
  EXPECT_THAT(lines,
              ElementsAre(testing::StartsWith("0x"), lines.at(0), "(nil) [3  ] [0.500] [ ab]"));
}

TEST(PrintfTest, PrintsAFloatWithoutFloat64) {
  const Module module = OpenClModule(R"(
      #pragma OPENCL EXTENSION cl_khr_fp64 : enable
      kernel void run(float x) { printf("%.12f %g %f\n", x, x > 0 ? x : -x, 0.1); })",
                                     {.optimization = "0"});
  Device device({.masked_features = {"shaderFloat64"}});
  EXPECT_EQ(RunForText(module, {ByValue(0.1F)}, {}, {.device = &device}),
            "0.100000001490 0.1 0.100000\n");
}

TEST(PrintfTest, RefusesUndefinedCallsWithTheirPlace) {
  const std::pair<const char*, const char*> cases[] = {
      {R"("%d %d", n)", "operand 2"}, {R"("%n", &n)", "%n"}, {R"("%d", n * 0.5f)", "operand 1"}};
  for (const auto& [operands, message] : cases) {
    const Module module =
        OpenClModule(fmt::format("kernel void broken(int n) {{\n\n printf({}); }}", operands));
    const std::string format(operands, std::string_view(operands).rfind('"') + 1);
    EXPECT_THAT([&] { Translate(module); },
                ThrowsMessage<Error>(AllOf(HasSubstr("broken"), HasSubstr("kernel.cl:3"),
                                           HasSubstr(format), HasSubstr(message))));
  }
}

TEST(PrintfTest, WarnsOnceAndPrintsTheTrueValue) {
  const Module module = OpenClModule(R"(
      __attribute__((noinline)) void say(long n) { printf("%d\n", n); }
      kernel void run(long n) { say(n); say(-n); printf("%v2d\n", (int2)(1, 2)); })");
  EXPECT_THAT(Translate(module).warnings, ElementsAre(HasSubstr("64-bit"), HasSubstr("%v2d")));
  ExpectText(module, {ByValue(int64_t{1} << 40)}, "1099511627776\n-1099511627776\n1,2\n");
}

/// A kernel with parameters %c, %s, %h and %f of 8 and 16 bits, half and float, and with %format,
/// a generic pointer to a private array that holds `format`.
Module AssemblyKernel(std::string_view format, std::string_view import,
                      std::string_view import_parameters, std::string_view body) {
  std::string constants;
  std::string bytes;
  for (size_t i = 0; i <= format.size(); ++i) {
    constants +=
        fmt::format("%byte{} = OpConstant %char {}\n", i, i < format.size() ? +format[i] : 0);
    bytes += fmt::format(" %byte{}", i);
  }
  std::string parameters;
  for (size_t start = 0; (start = import_parameters.find('%', start)) != std::string_view::npos;
       ++start) {
    parameters +=
        fmt::format("%p{} = OpFunctionParameter {}\n", start,
                    import_parameters.substr(start, import_parameters.find(' ', start) - start));
  }
  return AssemblyModule(fmt::format(R"(
      OpCapability Addresses
      OpCapability Kernel
      OpCapability Linkage
      OpCapability GenericPointer
      OpCapability Int8
      OpCapability Int16
      OpCapability Float16
      %cl = OpExtInstImport "OpenCL.std"
      OpMemoryModel Physical64 OpenCL
      OpEntryPoint Kernel %run "run"
      OpDecorate %import LinkageAttributes "{import}" Import
      %void = OpTypeVoid
      %char = OpTypeInt 8 0
      %short = OpTypeInt 16 0
      %int = OpTypeInt 32 0
      %half = OpTypeFloat 16
      %float = OpTypeFloat 32
      %zero = OpConstant %int 0
      %size = OpConstant %int {size}
      %array = OpTypeArray %char %size
      {constants}
      %text = OpConstantComposite %array {bytes}
      %array_pointer = OpTypePointer Function %array
      %private = OpTypePointer Function %char
      %string = OpTypePointer Generic %char
      %import_type = OpTypeFunction %int {import_parameters}
      %run_type = OpTypeFunction %void %char %short %half %float
      %import = OpFunction %int None %import_type
      {parameters}
      OpFunctionEnd
      %run = OpFunction %void None %run_type
      %c = OpFunctionParameter %char
      %s = OpFunctionParameter %short
      %h = OpFunctionParameter %half
      %f = OpFunctionParameter %float
      %entry = OpLabel
      %variable = OpVariable %array_pointer Function
      OpStore %variable %text
      %first = OpInBoundsAccessChain %private %variable %zero
      %format = OpPtrCastToGeneric %string %first
      {body}
      OpReturn
      OpFunctionEnd)",
                                    fmt::arg("import", import), fmt::arg("size", format.size() + 1),
                                    fmt::arg("constants", constants), fmt::arg("bytes", bytes),
                                    fmt::arg("import_parameters", import_parameters),
                                    fmt::arg("parameters", parameters), fmt::arg("body", body)));
}

const std::vector<Argument> kNarrowArguments{ByValue(int8_t{-100}), ByValue(int16_t{-2}),
                                             ByValue(uint16_t{0x8001}), ByValue(1e-40F)};
constexpr const char* kNarrowFormat = "%d %x %g %g|";
constexpr const char* kNarrowText = "-100 fffe -5.96046e-08 9.99995e-41|";

TEST(PrintfTest, PrintsUnpromotedOperands) {
  const Module module = AssemblyKernel(kNarrowFormat, "printf", "%string",
                                       "%result = OpExtInst %int %cl printf %format %c %s %h %f");
  EXPECT_THAT(Translate(module).warnings, IsEmpty());
  ExpectText(module, kNarrowArguments, kNarrowText);
}

TEST(PrintfTest, TreatsAnImportedPrintfLikeTheInstruction) {
  const std::pair<const char*, const char*> imports[] = {
      {"printf", "%string"},
      {"_Z18__spirv_ocl_printfPU3AS4Kcz", "%string"},
      {"_Z18__spirv_ocl_printfIJcsDhfEEiPU3AS4KcDpT_", "%string %char %short %half %float"}};
  for (const auto& [name, parameters] : imports) {
    SCOPED_TRACE(name);
    ExpectText(AssemblyKernel(kNarrowFormat, name, parameters, R"(
        %result = OpFunctionCall %int %import %format %c %s %h %f
        %narrow = OpUConvert %char %result
        %again = OpFunctionCall %int %import %format %narrow %s %h %f)"),
               kNarrowArguments, kNarrowText + ('0' + std::string(kNarrowText).substr(4)));
  }
}

TEST(PrintfTest, ReadsAFormatThatTheKernelChanges) {
  ExpectText(AssemblyKernel("%d|", "printf", "%string", R"(
      %before = OpExtInst %int %cl printf %format %s
      %one = OpUDiv %int %size %size
      %letter = OpInBoundsAccessChain %private %variable %one
      OpStore %letter %c
      %after = OpExtInst %int %cl printf %format %s)"),
             {ByValue('X'), ByValue(int16_t{-2}), ByValue(uint16_t{0}), ByValue(0.0F)}, "-2|FFFE|");
}

TEST(PrintfTest, PrintsGlslOperandsOfEveryType) {
  std::vector<int> data{-3};
  ExpectText(GlslModule(R"(#version 460
      #extension GL_EXT_debug_printf : require
      #extension GL_EXT_shader_explicit_arithmetic_types : require
      layout(binding = 0) buffer B { int x; };
      layout(push_constant) uniform P { float scale; };
      void main() {
        debugPrintfEXT("%d %d %v2d %v2d %v2f %.17f %v2ul %ld %-4d|\n", int8_t(x), uint8_t(x), i16vec2(x), bvec2(x < 0, x > 0),
                       f16vec2(scale), x / 4.0lf + 0.1lf, u64vec2(x + 13), int64_t(x), x);
      })"),
             {ByPointer(data), ByValue(1.5F)},
             "-3 253 -3, -3 1, 0 1.500000, 1.500000 " + CPrintf("%.17f", -0.75 + 0.1) +
                 " a, a -3 -3  |\n");
}

}  // namespace
}  // namespace clprintf2vk::test

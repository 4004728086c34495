// Text, data and options reach a kernel as the user meant them, or are refused in a few lines.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>

#include "runner/compile/source.h"
#include "tests/cli/command_fixture.h"
#include "tools/cli/fit_on_screen.h"

namespace clprintf2vk {
namespace {

using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;
using testing::StartsWith;
using ReadingTest = CommandFixture;

constexpr const char* kGlslStart = "#version 450\n#extension GL_EXT_debug_printf : require\n";

MATCHER(FitsAScreen, "") { return arg.size() <= 80 * 24 && std::ranges::count(arg, '\n') <= 24; }

TEST_F(ReadingTest, GlslKeepsEveryByteOfItsTextAndFileNames) {
  sandbox.Write("größe/é.glsl", R"(void f() { debugPrintfEXT("%d°C 日本語%d", 1, 2); })");
  sandbox.Write("größe/ñ.comp", std::string(kGlslStart) + R"(#include "é.glsl"
    void main() { f(); debugPrintfEXT("\xC3\xA9 \303\251 \\303 \x1c0\n"); debugPrintfEXT(TEXT); })");
  EXPECT_EQ(Output("vk-run größe/ñ.comp -D 'TEXT=\"ß\"' --tag"),
            "[0,0,0 größe/é.glsl:1] 1°C 日本語2\n"
            "[0,0,0 größe/ñ.comp:4] é é \\303 \xC0\n"
            "[0,0,0 größe/ñ.comp:4] ß\n");
  EXPECT_EQ(Output("clprintf2vk größe/ñ.comp -D 'TEXT=\"\"' -q -o k.spv --depfile -"),
            "k.spv: größe/ñ.comp größe/é.glsl\n");
  EXPECT_THAT(Errors(1, "vk-run größe/ñ.comp"), HasSubstr("größe/ñ.comp:4: 'TEXT'"));
}

TEST_F(ReadingTest, TextThatGlslangDestroyedIsNotPrinted) {
  const auto write = [&](std::string_view file, std::string_view format) {
    sandbox.Write("k.spvasm", fmt::format(R"(OpCapability Shader
      OpExtension "SPV_KHR_non_semantic_info"
      %set = OpExtInstImport "NonSemantic.DebugPrintf"
      OpMemoryModel Logical GLSL450
      OpEntryPoint GLCompute %main "main"
      OpExecutionMode %main LocalSize 1 1 1
      !0x00040007 !100 {}
      %format = OpString "{}"
      %void = OpTypeVoid
      %type = OpTypeFunction %void
      %main = OpFunction %void None %type
      %entry = OpLabel
      OpLine !100 7 0
      %call = OpExtInst %void %set 1 %format
      OpReturn
      OpFunctionEnd)",
                                          file, format));
    std::vector<uint32_t> words = LoadModule(sandbox / "k.spvasm").words;
    words[2] = 8 << 16;  // glslang's generator number.
    words[3] = 101;
    sandbox.Write("k.spv", {reinterpret_cast<const char*>(words.data()), 4 * words.size()});
  };
  write("!0x64636261 !0xFFFFFFC3", "é");  // "abcdé", which has lost its end as well.
  EXPECT_EQ(Output("vk-run k.spv --tag"), "[0,0,0 abcd???:7] é\n");
  write("!0x64636261 !0", "1\xC2\xFF\xFF warm");
  EXPECT_THAT(Errors(1, "vk-run k.spv"), AllOf(HasSubstr("glslang"), HasSubstr("1??? warm")));
}

TEST_F(ReadingTest, AGlslCallIsALine) {
  sandbox.Write("k.comp",
                std::string(kGlslStart) +
                    R"(void main() { debugPrintfEXT("a%d", 1); debugPrintfEXT("b\n"); })");
  EXPECT_EQ(Output("vk-run k.comp; clprintf2vk k.comp -o - | vk-run - --transport direct"),
            "a1\nb\na1\nb\n");
}

constexpr const char* kStructs = R"(
  typedef struct { float4 position; float mass; } Body;
  typedef struct { float4 v; int n; char name[12]; } Named;
  typedef struct { int a; int b __attribute__((aligned(16))); } Aligned;
  typedef struct __attribute__((packed, aligned(8))) { char c; int a; } Packed;
  typedef struct { Body bodies[2]; struct { float4 v; short s; } inner; } Nested;
  kernel void k(Body b, Named n, Aligned a, Packed p, Nested s) {
    printf("%g %s %d %d %g %d\n", b.mass, "-", a.b + n.name[11], p.a, s.bodies[1].mass, s.inner.s);
  })";

TEST_F(ReadingTest, PaddingIsNoField) {
  sandbox.Write("k.cl", kStructs);
  const std::string others =
      " --arg 0,0,0,0,0,1,2,3,4,5,6,7,8,9,10,11,12 --arg 1,200 --arg 1,7"
      " --arg 0,0,0,0,1,0,0,0,0,2.5,0,0,0,0,9";
  // Without the source's word, only the code tells the name from padding.
  std::vector<uint32_t> words = LoadModule(sandbox / "k.cl").words;
  std::string bare(reinterpret_cast<const char*>(words.data()), 4 * words.size());
  for (size_t at = 0; (at = bare.find("member_offsets")) != std::string::npos;) bare[at] = '_';
  sandbox.Write("bare.spv", bare);
  for (const std::string module : {"k.cl -O0", "k.cl -O2", "bare.spv"}) {
    EXPECT_EQ(Output(fmt::format("vk-run {} --arg '{}'{}", module, "{{1,2,3,4},5}", others)),
              "5 - 212 7 2.5 9\n");
  }
  EXPECT_EQ(Output("clprintf2vk k.cl -q -o - | vk-run - --arg 1,2,3,4,5,0,0,0,0,0,0,0,0,0,0,0,0" +
                   others),
            "5 - 212 7 2.5 9\n");
  EXPECT_THAT(Errors(2, "vk-run k.cl --arg 1,2,3,4,5,0" + others), HasSubstr("takes 5 scalars"));
}

TEST_F(ReadingTest, CharsThatAKernelNeverReadsStayFields) {
  sandbox.Write("k.cl", R"(
    typedef struct { float4 v; int n; char name[12]; } Named;
    typedef struct { short s; char c; char d __attribute__((aligned(2))); } Small;
    kernel void k(Named n, Small s) {})");
  EXPECT_THAT(Output("vk-run k.cl --list"),
              EndsWith("'{1.0,1.0,1.0,1.0,1,1,1,1,1,1,1,1,1,1,1,1,1}' --arg '{1,1,1}'\n"));
}

TEST_F(ReadingTest, TheListingShowsSigns) {
  sandbox.Write("k.cl", R"(typedef unsigned long count;
    kernel void k(global uint* a, global const count* b, global short* c, ushort2 d) {})");
  EXPECT_EQ(Output("vk-run k.cl --list"), R"(k
  argument 0: global uint* a
  argument 1: global ulong* b
  argument 2: global short* c
  argument 3: ushort2 d
  run: vk-run k.cl --global 1 --arg 'u32[1024]' --arg 'u64[1024]' --arg 'i16[1024]' --arg '{1,1}'
)");
  EXPECT_THAT(Output("clprintf2vk k.cl -o - | vk-run - --list"), HasSubstr("--arg 'u32[1024]'"));

  sandbox.Write("k.comp", R"(#version 450
    layout(constant_id = 1) const uint n = 4000000000u;
    layout(binding = 0) buffer B { uint x[]; };
    void main() { x[0] = n; })");
  EXPECT_THAT(Output("vk-run k.comp --list"),
              AllOf(HasSubstr("u32[1024]"), HasSubstr("u32 = 4000000000")));

  // template <typename A, typename B> void k(unsigned short*, long), with a pointer to bytes.
  sandbox.Write("k.spvasm", R"(OpCapability Addresses
    OpCapability Kernel
    OpMemoryModel Physical64 OpenCL
    OpEntryPoint Kernel %k "_Z1kIjfEvPtl"
    %void = OpTypeVoid
    %byte = OpTypeInt 8 0
    %long = OpTypeInt 64 0
    %pointer = OpTypePointer CrossWorkgroup %byte
    %type = OpTypeFunction %void %pointer %long
    %k = OpFunction %void None %type
    %a = OpFunctionParameter %pointer
    %b = OpFunctionParameter %long
    %entry = OpLabel
    OpReturn
    OpFunctionEnd)");
  EXPECT_THAT(Output("vk-run k.spvasm --list"),
              AllOf(HasSubstr("0: global ushort*\n  argument 1: long\n"), HasSubstr("u16[1024]")));
}

std::string Table(int length) {
  std::string values;
  for (int i = 0; i < length; ++i) values += fmt::format("{},", i % 251 + 1);
  return values;
}

TEST_F(ReadingTest, ATableMayBeLongerThanAnInstruction) {
  sandbox.Write("k.cl", fmt::format(R"(constant float f[] = {{{}}}; constant uchar c[] = {{{}}};
    kernel void k(int i) {{ printf("%g %g %d\n", f[i], f[i - 4], c[2 * i]); }})",
                                    Table(65536), Table(140000)));
  EXPECT_EQ(Output("vk-run k.cl --arg 65535"),
            fmt::format("{} {} {}\n", 65535 % 251 + 1, 65531 % 251 + 1, 131070 % 251 + 1));
  sandbox.Write("k.comp", fmt::format(R"({}const int t[] = {{{}}};
    void main() {{ debugPrintfEXT("%d", t[gl_WorkGroupID.x]); }})",
                                      kGlslStart, Table(65536)));
  EXPECT_THAT(Errors(1, "vk-run k.comp"), HasSubstr("a constant array has 65536 elements"));
}

TEST_F(ReadingTest, NoErrorIsLongerThanAScreen) {
  std::string source;
  for (int i = 0; i < 100; ++i) source += "#warning old\n";
  sandbox.Write("k.cl", source + "kernel void k() { nope; }");
  EXPECT_THAT(Errors(1, "vk-run k.cl"), AllOf(FitsAScreen(), HasSubstr("lines left out"),
                                              HasSubstr("k.cl:101:19: error: use of undeclared")));
  EXPECT_THAT(Errors(1, "vk-run " + std::string(50000, 'x')),
              AllOf(FitsAScreen(), HasSubstr("too long")));
  EXPECT_THAT(Errors(2, "clprintf2vk --" + std::string(50000, 'x')), FitsAScreen());
}

TEST(FitOnScreenTest, KeepsTheStartAndCountsTheRest) {
  EXPECT_EQ(cli::FitOnScreen("a\n\n  note: b"), "a\n\n  note: b");
  std::string lines;
  for (int i = 1; i <= 100; ++i) lines += fmt::format("{}\n", i);
  EXPECT_THAT(cli::FitOnScreen(lines),
              AllOf(StartsWith("1\n2\n"), EndsWith("\n22\n[... 78 lines left out ...]\n")));
  std::string euros;
  for (int i = 0; i < 1000; ++i) euros += "€";
  EXPECT_THAT(cli::FitOnScreen(euros), HasSubstr("€[... 2520 bytes left out ...]€"));
  for (int i = 0; i < 6; ++i) euros += "\n" + euros;
  EXPECT_THAT(cli::FitOnScreen(euros), FitsAScreen());
}

TEST_F(ReadingTest, AnOptionThatCannotApplyIsAnError) {
  sandbox.Write("k.cl", "kernel void k() {}");
  sandbox.Write("k.comp", "#version 450\nvoid main() {}");
  EXPECT_EQ(Output("clprintf2vk k.cl -o k.spv"), "");
  sandbox.Write("shader.spvasm", Disassemble(LoadModule(sandbox / "k.comp").words));
  const char* cases[][2] = {
      {"clprintf2vk k.comp -o out --check", "--check"},
      {"clprintf2vk shader.spvasm -o out --check", "--check"},
      {"clprintf2vk k.spv -o out --check", "already translated"},
      {"clprintf2vk k.spv -o out -DN=1", "-D applies"},
      {"clprintf2vk - -o out -I .", "-I applies"},
      {"clprintf2vk k.cl -S --reflect k.h", "-S has no effect"},
      {"vk-run k.spv --check", "already translated"},
      {"vk-run k.comp -O2", "-O applies"},
      {"vk-run k.comp -cl-std=CL1.2", "-cl-std applies"},
      {"vk-run shader.spvasm -cl-mad-enable", "-cl-mad-enable applies"},
      {"vk-run k.cl --check --no-check", "not both"},
      {"vk-run k.cl --list --global 4", "--global has no effect with --list"},
      {"vk-run k.cl --list-devices", "a module has no effect"},
      {"vk-run --list-devices --device 0", "--device has no effect"},
  };
  for (const auto& [script, cause] : cases) EXPECT_THAT(Errors(2, script), HasSubstr(cause));
}

TEST_F(ReadingTest, AValueStaysAValue) {
  sandbox.Write("@a/a.h", "#define A 1\n");
  sandbox.Write("-cl-b/b.h", "#define B 2\n");
  sandbox.Write("k.cl",
                "#include <a.h>\n#include <b.h>\nkernel void k() { printf(\"%d%d\", A, B); }");
  EXPECT_EQ(Output("vk-run k.cl -I @a -I -cl-b"), "12");
}

}  // namespace
}  // namespace clprintf2vk

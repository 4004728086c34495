#include <gmock/gmock.h>

#include "tests/cli/command_fixture.h"
#include "translator/abi/json.h"

namespace clprintf2vk {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

constexpr const char* kAdd = R"(kernel void add(int n, global float* x) {
  x[get_global_id(0)] += n;
})";

constexpr const char* kIds = R"(kernel void ids() {
  printf("%d,%d in %d\n", (int)get_global_id(0), (int)get_global_id(1), (int)get_local_size(0));
})";

constexpr const char* kOneRecursive =
    R"(int walk(int n) { return n < 2 ? 1 : walk(n - 1) + walk(n - 2); }
kernel void bad(int n) { printf("%d\n", walk(n)); }
#ifndef ALONE
kernel void good() { printf("good\n"); }
#endif)";

class CommandTest : public CommandFixture {
 protected:
  CommandTest() {
    sandbox.Write("add.cl", kAdd);
    sandbox.Write("ids.cl", kIds);
    fs::create_directory_symlink(SourceFolder() / "tests/corpus/modules", sandbox / "corpus");
  }
};

TEST_F(CommandTest, HelpAndVersionGoToStandardOutput) {
  for (const std::string program : {"vk-run", "clprintf2vk"}) {
    EXPECT_THAT(Output(program + " --help"), HasSubstr("Examples:\n  " + program));
    EXPECT_THAT(Output(program + " --version"), testing::StartsWith(program + " "));
  }
}

TEST_F(CommandTest, AWrongCommandLineIsStatusTwo) {
  for (const char* script : {
           "vk-run",
           "vk-run ids.cl --bogus",
           "vk-run ids.cl --global",
           "vk-run ids.cl --global 0",
           "vk-run ids.cl --global 1,2,3,4",
           "vk-run ids.cl --global -1",
           "vk-run ids.cl --grid 2",
           "vk-run ids.cl --grid 2 --global 2",
           "vk-run ids.cl --timeout nan",
           "vk-run ids.cl --transport post",
           "vk-run ids.cl --print 0",
           "vk-run ids.cl --spec 1=2",
           "vk-run add.cl --arg 1 --arg 'f32[1]' --save 0=out",
           "clprintf2vk ids.cl",
           "clprintf2vk ids.cl -o ./ids.cl",
           "clprintf2vk ids.cl -o out --reflect ./out",
       }) {
    EXPECT_THAT(Errors(2, script), HasSubstr(": error: "));
  }
}

TEST_F(CommandTest, WrongArgumentsShowTheSignature) {
  const auto signature = HasSubstr("add(int n, global float* x)");
  EXPECT_THAT(Errors(2, "vk-run add.cl --arg 1"), AllOf(HasSubstr("takes 2 arguments"), signature));
  EXPECT_THAT(Errors(2, "vk-run add.cl --arg 1 --arg 2"),
              AllOf(HasSubstr("argument 1 (x)"), signature));
  EXPECT_THAT(Errors(1, "vk-run add.cl --arg 1 --arg @gone.npy"),
              HasSubstr("cannot read gone.npy"));
}

TEST_F(CommandTest, ValuesMayStartWithADash) {
  EXPECT_EQ(Output("vk-run --arg -3 --arg 'f32[]=-inf,1' add.cl --global=2 --print=x"),
            "-inf\n-2\n");
}

TEST_F(CommandTest, DataGoesInAndOutInEachFormat) {
  sandbox.Write("in.csv", "\uFEFFx\r\n0.5\r\n1E3\r\n");
  EXPECT_EQ(Output(R"(
    vk-run add.cl --global 2 --arg 1 --arg 'f32[]=@in.csv' --save 1=a.npy
    vk-run add.cl --global 2 --arg 1 --arg @a.npy --save 1=b.bin
    vk-run add.cl --global 2 --arg 1 --arg 'f32[]=@b.bin' --save 1=c.txt --print 1 --json
    cat c.txt)"),
            "{\"argument\":1,\"type\":\"f32\",\"values\":[3.5,1003]}\n3.5\n1003\n");
}

TEST_F(CommandTest, AStructsBuffersCanBeSaved) {
  // This kernel computes y = a * x + y, and takes a range and the struct {y, a, x}.
  EXPECT_EQ(Output(R"(
    vk-run corpus/sycl/usm_range.spv --entry __pf_kernel_wrapper --global 2 --arg 2 \
      --arg '{(f32[]=1,2),10,(f32[]=3,4)}' --save 1.0=y.txt --save 1.1=x.txt > /dev/null
    cat y.txt x.txt)"),
            "31\n42\n3\n4\n");
}

TEST_F(CommandTest, PrintedBuffersKeepTheirShapeAndTheirOwnLines) {
  sandbox.Write("k.cl", "kernel void k(global int* a, global int* b) { printf(\"open line\"); }");
  EXPECT_EQ(Output("vk-run k.cl --arg 'i32[2,3]=1,2' --arg 'i32[]=9' --print a --print b"),
            "open line\n1 2 1\n2 1 2\n\n9\n");
}

TEST_F(CommandTest, DoublesForAFloatPointerAreNoticed) {
  EXPECT_THAT(Errors(0, "vk-run add.cl --arg 0 --arg 'f64[]=0.5' --save 1=a.npy"),
              HasSubstr("points to f32"));
  EXPECT_THAT(Errors(0, "vk-run add.cl --arg 1 --arg @a.npy"),
              HasSubstr("'f32[]=@a.npy' converts"));
  EXPECT_EQ(Output("vk-run add.cl --arg 1 --arg 'f32[]=@a.npy' --print 1"), "1.5\n");
}

TEST_F(CommandTest, RangesAndFiltersReachTheRunner) {
  EXPECT_EQ(Output("vk-run ids.cl --grid 1,2 --block 2 --sort"),
            "0,0 in 2\n1,0 in 2\n0,1 in 2\n1,1 in 2\n");
  EXPECT_THAT(Output("vk-run ids.cl --global 8,8 --local 4,1 --offset 10,20 --only 13,21 --tag"),
              testing::MatchesRegex("[^\n]*[^/]ids.cl:2[^\n]*13,21 in 4\n"));
}

TEST_F(CommandTest, TheListedCommandLineRuns) {
  sandbox.Write("it's a $k.cl", R"(typedef struct { int a; float b; } Pair;
    kernel void other() {}
    kernel __attribute__((reqd_work_group_size(2, 1, 1)))
    void k(Pair pair, int2 v, local int* scratch, global const short* data) {
      printf("%d %d\n", pair.a + v.y + data[1000], N);
    })");
  EXPECT_EQ(Output(R"sh(eval "$(vk-run it*.cl -D 'N=(5)' --list | sed -n 's/^  run: //p')")sh"),
            "2 5\n2 5\n");
}

TEST_F(CommandTest, KernelsAreFoundByTheirPlainNames) {
  std::string text = R"(OpCapability Addresses
    OpCapability Kernel
    OpMemoryModel Physical64 OpenCL)";
  for (const std::string name :
       {"_ZN4blas5scaleIfEEvv", "_ZN4blas5scaleIdEEvv", "_Z9transposev", "_ZTS4Axpy"}) {
    text += "\nOpEntryPoint Kernel %main \"" + name + "\"";
  }
  sandbox.Write("k.spvasm", text + R"(
    %void = OpTypeVoid
    %type = OpTypeFunction %void
    %main = OpFunction %void None %type
    %entry = OpLabel
    OpReturn
    OpFunctionEnd)");
  const auto chosen = [&](const std::string& entry) {
    return Output("vk-run k.spvasm --list --entry '" + entry + "' | grep entry:");
  };
  EXPECT_EQ(chosen("transpose"), "  entry: _Z9transposev\n");
  EXPECT_EQ(chosen("Axpy"), "  entry: _ZTS4Axpy\n");
  EXPECT_EQ(chosen("blas::scale<double>"), "  entry: _ZN4blas5scaleIdEEvv\n");
  EXPECT_THAT(Errors(2, "vk-run k.spvasm --entry scale"), HasSubstr("names 2 kernels"));
  EXPECT_THAT(Errors(2, "vk-run k.spvasm --entry trnaspose"),
              HasSubstr("did you mean 'transpose'?"));
  EXPECT_THAT(Errors(2, "vk-run k.spvasm"), HasSubstr("kernel: blas::scale<float>()"));
}

TEST_F(CommandTest, ARefusedKernelDoesNotStopTheOthers) {
  sandbox.Write("k.cl", kOneRecursive);
  EXPECT_THAT(Errors(1, "clprintf2vk k.cl -DALONE -o out"), HasSubstr("recursion"));
  EXPECT_THAT(Errors(0, "clprintf2vk k.cl -o k.spv"),
              AllOf(HasSubstr("warning: 'bad'"), HasSubstr("recursion")));
  EXPECT_EQ(Output("vk-run k.spv --entry good"), "good\n");
  EXPECT_THAT(Errors(1, "vk-run k.spv --entry bad --arg 1"), HasSubstr("recursion"));
  EXPECT_THAT(Output("vk-run k.cl --list"), HasSubstr("bad\n  cannot run: "));
}

TEST_F(CommandTest, TranslatesBetweenStreamsAndToAssembly) {
  EXPECT_EQ(Output(R"(
    clprintf2vk ids.cl -o - | vk-run -
    clprintf2vk ids.cl -o k.spvasm
    vk-run k.spvasm
    clprintf2vk - -q -S -o - < corpus/opencl-c/hello-O2.spv | grep -c 'OpEntryPoint GLCompute')"),
            "0,0 in 1\n0,0 in 1\n1\n");
}

TEST_F(CommandTest, ListsTheCallsThatAStockLayerCannotShow) {
  sandbox.Write("k.cl", "kernel void k(int c) {\n  printf(\"%d\\n\", c);\n  printf(\"%c\", c);\n}");
  EXPECT_THAT(Errors(0, "clprintf2vk k.cl -o k.spv"),
              AllOf(HasSubstr("k.cl:3: '%c'"), Not(HasSubstr("k.cl:2"))));
}

TEST_F(CommandTest, SpecializationConstantsTakeTheirOwnType) {
  sandbox.Write("k.comp", R"(#version 450
    #extension GL_EXT_debug_printf : require
    layout(constant_id = 3) const float gain = 1;
    layout(constant_id = 4) const int bias = 1;
    void main() { debugPrintfEXT("%.1f %d\n", gain, bias); })");
  EXPECT_EQ(Output("vk-run k.comp --spec 3=2 --spec bias=-5"), "2.0 -5\n");
  EXPECT_EQ(Output("clprintf2vk k.comp --spec 3=0.5 -q -o - | vk-run -"), "0.5 1\n");
  EXPECT_THAT(Errors(2, "vk-run k.comp --spec 4=0.5"), HasSubstr("not a whole number"));
}

TEST_F(CommandTest, OpenClOptionsAndOddNamesReachClangUntouched) {
  sandbox.Write("my headers/h.h", "inline int twice(int x) { return 2 * x; }\n");
  sandbox.Write("-$(touch out); k.cl",
                "\uFEFF#include \"h.h\"\r\n"
                "kernel void k() { printf(\"%s %d\\n\", TEXT, twice(__OPENCL_C_VERSION__)); }\r\n");
  EXPECT_EQ(Output(R"(mkdir tmp; export TMPDIR=$PWD/tmp
    vk-run -I 'my headers' '-DTEXT="a;b `c`"' -O0 -cl-std=CL1.2 -cl-mad-enable -- -*.cl
    ls -A tmp; test ! -e out)"),
            "a;b `c` 240\n");
}

TEST_F(CommandTest, DoublesHalvesAndGenericPointersNeedNoOption) {
  sandbox.Write("k.cl", R"(#pragma OPENCL EXTENSION cl_khr_fp16 : enable
    double third(double* x) { return *x / 3; }
    kernel void k(double x, global half* h) { printf("%.12f %.1f %d\n", third(&x), (float)(*h + *h), sub_group_reduce_add(7)); })");
  EXPECT_EQ(Output("vk-run k.cl --arg 1 --arg f16[]=1.5"), "0.333333333333 3.0 7\n");
}

TEST_F(CommandTest, AKernelStillRunsWhenOptimizedCodeHasNoSpirvForm) {
  // The optimizer turns this into llvm.uadd.sat, which llvm-spirv 15 does not know.
  sandbox.Write("k.cl",
                R"(kernel void k(uint a, uint b) { printf("%x\n", a + b < a ? ~0u : a + b); })");
  EXPECT_EQ(Output("vk-run k.cl --arg 0xF0000000 --arg 0x20000000"), "ffffffff\n");
}

TEST_F(CommandTest, GlslTakesDefinesAndIncludes) {
  sandbox.Write("include/h.glsl", "\uFEFFint twice(int x) { return 2 * x; }\r\n");
  sandbox.Write("k.comp",
                "\uFEFF#version 450\r\n#extension GL_EXT_debug_printf : require\r\n"
                "#include \"h.glsl\"\r\nvoid main() { debugPrintfEXT(\"%d\\n\", twice(N)); }\r\n");
  EXPECT_THAT(Output("vk-run k.comp -DN=21 -Iinclude --tag"),
              AllOf(HasSubstr("k.comp:4"), testing::EndsWith("42\n")));
  EXPECT_EQ(Output("clprintf2vk k.comp -DN=1 -Iinclude -q -o k.spv --depfile -"),
            "k.spv: k.comp include/h.glsl\n");
}

TEST_F(CommandTest, CompilerErrorsAreShownAsTheyAre) {
  sandbox.Write("k.cl", "kernel void k() {\n  nope = 1;\n}");
  sandbox.Write("k.comp", "#version 450\nvoid main() { nope = 1; }");
  sandbox.Write("k.spvasm", "OpCapability Kernel\nOpNope");
  EXPECT_THAT(Errors(1, "vk-run k.cl"),
              HasSubstr("\nk.cl:2:3: error: use of undeclared identifier"));
  EXPECT_THAT(Errors(1, "vk-run k.comp"), HasSubstr("k.comp:2: 'nope' : undeclared identifier"));
  EXPECT_THAT(Errors(1, "vk-run k.spvasm"), HasSubstr("k.spvasm:2:1: error: "));
  EXPECT_THAT(Errors(1, "PATH=${PATH%%:*} vk-run k.cl"), HasSubstr("no OpenCL C compiler"));
}

TEST_F(CommandTest, BrokenModulesAreNamedAndLeaveNoOutput) {
  const std::string whole = Slurp(sandbox / "corpus/opencl-c/hello-O2.spv");
  sandbox.Write("empty.spv", "");
  sandbox.Write("text.spv", "hello, world");
  sandbox.Write("bitcode.spv", "BC\xC0\xDE\x35\x14");
  sandbox.Write("cut.spv", whole.substr(0, 26));
  sandbox.Write("half.spv", whole.substr(0, whole.size() / 8 * 4));
  const char* cases[][2] = {
      {"empty.spv", "empty"},
      {"text.spv", "not a SPIR-V module"},
      {"bitcode.spv", "LLVM bitcode"},
      {"cut.spv", "truncated"},
      {"half.spv", "half.spv: error: "},
      {"gone.spv", "No such file"},
      {"gone.cl", "No such file"},
      {"corpus", "Is a directory"},
      {"/dev/zero", "larger than the limit"},
  };
  for (const auto& [file, cause] : cases) {
    EXPECT_THAT(Errors(1, std::string("clprintf2vk -o out ") + file), HasSubstr(cause));
    EXPECT_THAT(Errors(1, std::string("vk-run ") + file), HasSubstr(cause));
  }
}

TEST_F(CommandTest, OutputFilesAreWholeOrAbsent) {
  const std::string translate = "clprintf2vk corpus/formats/formats0.spv ";
  sandbox.Write("kept", "old");
  EXPECT_THAT(Errors(1, "ulimit -f 1; " + translate + "-o kept"), HasSubstr("cannot write kept"));
  EXPECT_EQ(Slurp(sandbox / "kept"), "old");
  EXPECT_THAT(Errors(1, translate + "-o out --reflect gone/r.json"),
              HasSubstr("cannot write gone/r.json"));
  EXPECT_THAT(Errors(1, translate + "-o out --reflect /dev/full"), HasSubstr("No space left"));
  EXPECT_THAT(Errors(1, "vk-run ids.cl > /dev/full"), HasSubstr("No space left"));
  EXPECT_EQ(Output("ln -s kept link; chmod 600 kept; " + translate +
                   "-q -o link; cmp link kept; stat -c %a kept"),
            "600\n");
}

TEST_F(CommandTest, AClosedPipeIsQuietAndStillSaves) {
  sandbox.Write("k.cl", "kernel void k(global int* x) { printf(\"a line of text\\n\"); *x = 7; }");
  EXPECT_EQ(
      Output("vk-run k.cl --global 100000 --arg i32[1] --save 0=x.txt | head -n 1; cat x.txt"),
      "a line of text\n7\n");
}

TEST_F(CommandTest, AnInterruptEndsWithStatusOne) {
  // Opening the pipe's other end returns only once the program has started to read its module.
  EXPECT_THAT(Errors(1, "mkfifo k.spv; vk-run k.spv & exec 3> k.spv; kill -INT $!; wait $!"),
              HasSubstr("interrupted"));
}

TEST_F(CommandTest, SeveralRunsAtOnceDoNotMix) {
  sandbox.Write("k.cl", "kernel void k(int run) { printf(\"%d\\n\", run); }");
  EXPECT_EQ(Output(R"(
    for run in 1 2 3 4; do vk-run k.cl --transport layer --global ${run}00 --arg $run > $run.txt & done
    wait
    for run in 1 2 3 4; do echo $(uniq -c $run.txt); done)"),
            "100 1\n200 2\n300 3\n400 4\n");
}

TEST_F(CommandTest, DevicesAreListedAndChosen) {
  EXPECT_THAT(Output("vk-run --list-devices"),
              AllOf(testing::StartsWith("0: "), HasSubstr("(default)")));
  EXPECT_EQ(Output("vk-run ids.cl --device 0"), "0,0 in 1\n");
  EXPECT_THAT(Errors(1, "vk-run ids.cl --device abacus"), HasSubstr("abacus"));
}

TEST_F(CommandTest, AModuleOfEachFormatRuns) {
  for (const std::string name : {"format1.spv", "format2.spv"}) {
    fs::copy(SourceFolder() / "tests/compatibility" / name, sandbox / name);
    for (const char* transport : {"layer", "direct"}) {
      const Subprocess::Result result =
          sandbox.Run("vk-run " + name +
                      " --global 2 --local 2 --offset 5 --sort --arg '{-3,0.25}' "
                      "--arg 'f32[]=1,2,3,4.5' --arg local:8 --arg 'u8[]=104,105,0' --transport " +
                      transport);
      EXPECT_EQ(result.status, 0) << result.errors;
      EXPECT_EQ(result.output, "zero of 2: -3 0.25 1,2 11 hi\none of 2: -3 0.25 3,4.5 10 hi 41\n");
      if (name == "format1.spv") {
        EXPECT_THAT(result.errors, HasSubstr("translate the original again"));
      } else {
        EXPECT_EQ(result.errors, "");
      }
    }
  }
}

TEST_F(CommandTest, AReflectionFileOfEachFormatReads) {
  for (const char* name : {"format1.json", "format2.json"}) {
    const Reflection stored = FromJson(Slurp(SourceFolder() / "tests/compatibility" / name));
    ASSERT_EQ(stored.kernels.size(), 1);
    EXPECT_EQ(stored.kernels[0].name, "all");
    EXPECT_EQ(stored.kernels[0].parameters.at(0).fields.at(1).offset, 8);
    EXPECT_EQ(stored.kernels[0].parameters.at(2).kind, Parameter::Kind::kLocal);
    EXPECT_THAT(stored.sites, testing::Contains(testing::Field(&PrintSite::format, " %d")));
  }
}

TEST_F(CommandTest, TheTranslatorDoesNotLoadVulkan) {
  EXPECT_THAT(Output("ldd \"$(command -v clprintf2vk)\""),
              AllOf(HasSubstr("libc."), Not(HasSubstr("vulkan"))));
}

}  // namespace
}  // namespace clprintf2vk

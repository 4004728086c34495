#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "clprintf2vk/translate.h"
#include "tests/cli/sandbox.h"
#include "tests/support/kernels.h"

namespace clprintf2vk::test {
namespace {

using testing::HasSubstr;

class CHeaderTest : public testing::Test {
 protected:
  /// `$c` and `$cxx` are the compilers, with warnings as errors.
  std::string Output(const std::string& script) {
    const Subprocess::Result result = sandbox.Run(R"(set -e
        flags='-Wall -Wextra -Wshadow -Wconversion -pedantic -Werror -I.'
        c="cc -std=c99 $flags"; cxx="c++ -x c++ -std=c++20 $flags"
        )" + script,
                                                  {SourceFolder()});
    EXPECT_TRUE(result.succeeded()) << result.output << result.errors;
    return result.output;
  }

  Sandbox sandbox;
};

TEST_F(CHeaderTest, TheExampleShowsEveryLine) {
  std::vector<std::string> expected(256);
  for (int i = 0; i < 256; ++i) {
    expected[i] = fmt::format("work-item {}: {}, {:5.2f}, {}", i, 100 + i, i / 4.0,
                              i % 2 != 0 ? "odd" : "even");
  }
  std::ranges::sort(expected);
  EXPECT_EQ(SortedLines(Output(R"(clprintf2vk "$1/shaders/examples/hello.cl" --reflect hello.h
      $c "$1/tools/examples/stock_layer.c" -lvulkan -o hello
      XDG_DATA_HOME=. ./hello)")),
            expected);
}

TEST_F(CHeaderTest, AgreesWithTheModuleAndItsReflection) {
  sandbox.Write("k.cl", R"(
      typedef struct { char c; double d; short s[2]; } Mixed;
      constant int kTable[] = {7, 8, 9};
      constant int* constant kPointers[] = {kTable, kTable + 2};
      kernel void run(char a, float3 v, Mixed m, local int* scratch, global long* out, int i) {
        scratch[i] = *kPointers[i];
        barrier(CLK_LOCAL_MEM_FENCE);
        *out = a + v.z + m.d + m.s[1] + scratch[0] + get_global_size(1) + get_work_dim();
      })");
  sandbox.Write("main.c", R"(#include <stdio.h>
      #include "k.h"
      #include "k.h"
      int main(void) {
        const k_launch launch = {2, {4, 3, 1}, {5, 6, 1}, {0, 0, 0}, 0x7000, 0};
        const k_run_specialization data = k_run_specialize(&launch);
        k_run_arguments arguments;
        uint8_t push[k_run_bytes], program[4096];
        FILE* file = fopen("words", "wb");
        fwrite(k_words, 1, sizeof k_words, file);
        memset(&arguments, 0, sizeof arguments);
        arguments.arg_v[2] = 1.5F;
        arguments.arg_m.field_1 = 2.5;
        k_run_push(push, &launch, &arguments);
        fwrite(push, 1, sizeof push, fopen("push", "wb"));
        k_initialize(program, 0x7000);
        fwrite(program, 1, k_data, fopen("program", "wb"));
        printf("%d %s %u %u %d\n", k_version, k_run_name, data.group_items,
               data.arg_scratch, (int)offsetof(k_run_arguments, arg_i));
        return 0;
      })");
  const std::string output = Output(R"(clprintf2vk k.cl -o k.spv --reflect k.h
      $c main.c -o main; $cxx main.c -o main; ./main; cmp words k.spv)");

  const Reflection reflection =
      ReadReflection(LoadWords(std::as_bytes(std::span<const char>(Slurp(sandbox / "k.spv")))))
          .value();
  const Kernel& kernel = reflection.kernels.at(0);
  EXPECT_EQ(output, fmt::format("{} run 12 0 {}\n", kFormatVersion, kernel.parameters[5].offset));
  const auto read = [&](const std::string& file, size_t offset, auto value) {
    Slurp(sandbox / file).copy(reinterpret_cast<char*>(&value), sizeof value, offset);
    return value;
  };
  const uint32_t block = kernel.argument_block_offset.value();
  EXPECT_EQ(read("push", block + kernel.parameters[1].offset + 8, 0.0F), 1.5F);
  EXPECT_EQ(read("push", block + kernel.parameters[2].offset + 8, 0.0), 2.5);
  const auto field = [&](LaunchField::Kind kind) {
    const auto found = std::ranges::find(kernel.launch_fields, kind, &LaunchField::kind);
    return found == kernel.launch_fields.end() ? 0 : read("push", found->offset, 0U);
  };
  EXPECT_EQ(field(LaunchField::Kind::kGlobalSize), 18);
  EXPECT_EQ(field(LaunchField::Kind::kWorkDim), 2);
  EXPECT_EQ(field(LaunchField::Kind::kProgramData), 0x7000);
  const auto pointers =
      std::ranges::find(reflection.program_variables, "kPointers", &ProgramVariable::name);
  ASSERT_NE(pointers, reflection.program_variables.end());
  EXPECT_EQ(read("program", read("program", pointers->offset + 8, uint64_t{0}) - 0x7000, 0), 9);
}

TEST_F(CHeaderTest, TakesAnyNames) {
  const std::vector<std::string> names{
      "int", "a_b", "a__b", "a.b", "", "9", "*/ \"\\\n?\?/", "é", std::string(5000, 'n')};
  std::string entries;
  std::string debug;
  std::string functions;
  for (size_t i = 0; i < names.size(); ++i) {
    std::string quoted;
    for (const char c : names[i])
      quoted += c == '"' || c == '\\' ? std::string{'\\', c} : std::string{c};
    entries += fmt::format("OpEntryPoint Kernel %k{} \"{}\"\n", i, quoted.empty() ? "_" : quoted);
    debug += fmt::format("OpName %a{0} \"{1}\" OpName %b{0} \"{1}\"\n", i, quoted);
    functions += fmt::format(R"(%k{0} = OpFunction %void None %type
        %a{0} = OpFunctionParameter %int  %b{0} = OpFunctionParameter %int
        %l{0} = OpLabel OpReturn OpFunctionEnd
        )",
                             i);
  }
  sandbox.Write(
      "k.spvasm",
      "OpCapability Addresses OpCapability Kernel OpMemoryModel Physical64 OpenCL\n" + entries +
          debug +
          "%void = OpTypeVoid %int = OpTypeInt 32 0 %type = OpTypeFunction %void %int %int\n" +
          functions);
  sandbox.Write("main.c", R"(#include <stdio.h>
      #include "2 b.h"
      int main(void) { return puts(module_2_b_kernel_name) < 0; })");
  EXPECT_EQ(Output(R"(clprintf2vk k.spvasm --reflect '2 b.h'
      $c -x c -c '2 b.h' -o h.o; $cxx main.c -o main; ./main)"),
            "_\n");
  EXPECT_THAT(Slurp(sandbox / "2 b.h"), HasSubstr(R"("\052\057\040\042\134\012\077\077\057")"));
}

TEST_F(CHeaderTest, DescribesAShader) {
  sandbox.Write("s.comp", R"(#version 450
      layout(local_size_x_id = 1) in;
      layout(constant_id = 3) const float gain = 1;
      layout(constant_id = 4) const double bias = 2;
      layout(set = 1, binding = 2) buffer B { double d; };
      void main() { d = gain + bias; })");
  sandbox.Write("main.c", R"(#include <stdio.h>
      #include "s.h"
      int main(void) {
        const s_launch launch = {1, {8, 1, 1}, {1, 1, 1}, {0, 0, 0}, 0, 0};
        const s_main_specialization data = s_main_specialize(&launch);
        for (int i = 0; i < s_main_constants; ++i) {
          unsigned long long value = 0;
          memcpy(&value, (const char*)&data + s_main_entries[i].offset, s_main_entries[i].size);
          printf("%u=%llx ", s_main_entries[i].constantID, value);
        }
        return puts(s_main_features[0]) < 0;
      })");
  EXPECT_EQ(Output("clprintf2vk s.comp --reflect s.h; $c main.c -o main; ./main"),
            "1=8 3=3f800000 4=4000000000000000 shaderFloat64\n");
  EXPECT_THAT(Slurp(sandbox / "s.h"), HasSubstr("storage buffer at set 1, binding 2"));
}

}  // namespace
}  // namespace clprintf2vk::test

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <chrono>
#include <csignal>
#include <thread>

#include "tests/support/kernels.h"
#include "tests/support/programs.h"

// What only a process of its own can show: its environment, its crashes and its signals.

namespace clprintf2vk::test {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::HasSubstr;

constexpr std::string_view kCount = R"(#version 450
  #extension GL_EXT_debug_printf : require
  void main() { for (int i = 0; i < 2000; ++i) debugPrintfEXT("%d\n", i); })";

/// It never ends, or under a loop limit takes days.
constexpr std::string_view kHang = R"(
  kernel void hang(global volatile int* flag) {
    if (get_global_id(0) == 0) printf("waiting\n");
    while (*flag == 0) {}
  })";

constexpr std::string_view kWild = R"(kernel void wild(global int* out, long index) {
    printf("before\n");
    out[index] = 1;
    printf("after\n");
  })";

class VkRun : public testing::Test {
 protected:
  std::vector<std::string> Command(const Module& module, std::vector<std::string> options) const {
    options.insert(options.begin(),
                   {BuiltProgram("vk-run"), folder_.Write("module.spv", BytesOf(module))});
    return options;
  }

  void ExpectCount(const std::string& transport, const ProgramSettings& settings) const {
    std::string wanted;
    for (int i = 0; i < 2000; ++i) wanted += fmt::format("{}\n", i);
    const ProgramResult result =
        RunProgram(Command(GlslModule(kCount), {"--transport", transport}), settings);
    EXPECT_EQ(result.errors, "");
    EXPECT_EQ(result.status, 0);
    EXPECT_TRUE(result.output == wanted) << result.output.substr(0, 300);
  }

  std::vector<std::string> HangCommand(std::vector<std::string> options) const {
    options.insert(options.end(), {"--global", "1000000000", "--arg", "i32[1]"});
    return Command(OpenClModule(kHang), std::move(options));
  }

  const TempFolder& folder() const { return folder_; }

 private:
  TempFolder folder_;
};

bool GroupIsGone(pid_t leader) { return kill(-leader, 0) != 0 && errno == ESRCH; }

TEST_F(VkRun, IgnoresLayerSettingsInTheEnvironment) {
  ProgramSettings settings{
      .environment = {
          {"DEBUG_PRINTF_TO_STDOUT", "1"},
          {"VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation"},
          {"VK_LOADER_LAYERS_DISABLE", "*"},
          {"VK_LAYER_ENABLES", "VK_VALIDATION_FEATURE_ENABLE_GPU_ASSISTED_EXT"},
          {"VK_LAYER_DISABLES", "VK_VALIDATION_FEATURE_DISABLE_ALL_EXT"},
      }};
  for (const std::string prefix : {"VK_LAYER_", "VK_KHRONOS_VALIDATION_", "VK_VALIDATION_"}) {
    settings.environment[prefix + "PRINTF_TO_STDOUT"] = "1";
    settings.environment[prefix + "PRINTF_BUFFER_SIZE"] = "128";
    settings.environment[prefix + "DUPLICATE_MESSAGE_LIMIT"] = "3";
    settings.environment[prefix + "MESSAGE_ID_FILTER"] = "0x4fe1fef9,0x92394c89";
  }
  for (const char* transport : {"layer", "auto", "direct"}) ExpectCount(transport, settings);
}

TEST_F(VkRun, IgnoresLayerSettingsFiles) {
  for (const char* place :
       {".local/share/vulkan/settings.d/", "data/vulkan/settings.d/", "named/", ""}) {
    folder().Write(std::string(place) + "vk_layer_settings.txt",
                   "khronos_validation.printf_to_stdout = true\n"
                   "khronos_validation.printf_verbose = true\n"
                   "khronos_validation.printf_buffer_size = 128\n"
                   "khronos_validation.duplicate_message_limit = 3\n"
                   "khronos_validation.message_id_filter = 0x4fe1fef9,0x92394c89\n");
  }
  for (const auto& [name, place] : {std::pair{"HOME", ""}, std::pair{"XDG_DATA_HOME", "data"},
                                    std::pair{"VK_LAYER_SETTINGS_PATH", "named"}}) {
    ExpectCount("layer",
                {.environment = {{name, folder().Path(place)}}, .folder = folder().path()});
  }
}

TEST_F(VkRun, NeedsNoLayerUnlessAskedToUseIt) {
  const ProgramSettings settings{.environment = {{"VK_LAYER_PATH", folder().path()}}};
  ExpectCount("auto", settings);
  const ProgramResult result =
      RunProgram(Command(GlslModule(kCount), {"--transport=layer"}), settings);
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.errors, HasSubstr("vulkan-validationlayers"));
}

TEST_F(VkRun, SaysSoWhenThereIsNoDevice) {
  const ProgramResult result =
      RunProgram(Command(GlslModule(kCount), {}),
                 {.environment = {{"VK_DRIVER_FILES", folder().Path("none.json")}}});
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.errors,
              AllOf(HasSubstr("no Vulkan device"), HasSubstr("mesa-vulkan-drivers")));
}

TEST_F(VkRun, NamesAWildAccessByDefault) {
  for (const char* transport : {"auto", "layer"}) {
    const ProgramResult result = RunProgram(Command(
        OpenClModule(kWild), {"--arg=i32[4]", "--arg=0x1000000000", "--transport", transport}));
    EXPECT_EQ(result.status, 1);
    EXPECT_EQ(result.output, "before\n");
    EXPECT_THAT(result.errors, HasSubstr("kernel.cl:3: work-item 0,0,0 writes 4 bytes "
                                         "at offset 274877906944 of argument 0 'out'"));
  }
}

TEST_F(VkRun, OutlivesAWildAccessInATranslatedModule) {
  for (const char* transport : {"auto", "layer"}) {
    const ProgramResult result =
        RunProgram(Command(Translate(OpenClModule(kWild)).module,
                           {"--arg=null", "--arg=1", "--transport", transport}));
    EXPECT_EQ(result.status, 1);
    // A GPU reports the fault a little later, and may have printed on by then.
    EXPECT_THAT(result.output, testing::StartsWith("before\n"));
    EXPECT_THAT(result.errors, HasSubstr("faulted"));
  }
}

ProgramSettings WithFault(const char* fault) {
  return {.environment = {{"LD_PRELOAD", BuiltProgram("../tests/libfaulty_driver.so")},
                          {"DRIVER_FAULT", fault}}};
}

TEST_F(VkRun, KeepsWhatALostDevicePrintedAndDoesNotRunAgain) {
  for (const Module& module : {OpenClModule(kWild), Translate(OpenClModule(kWild)).module}) {
    for (const char* transport : {"auto", "layer", "direct"}) {
      // Without host memory to import, the records lie in the driver's buffer as they do on a GPU.
      const ProgramResult result =
          RunProgram(Command(module, {"--without=VK_EXT_external_memory_host", "--arg=i32[2]",
                                      "--arg=1", "--transport", transport}),
                     WithFault("lose-device"));
      EXPECT_EQ(result.status, 1);
      EXPECT_EQ(result.output, "before\nafter\n") << transport;
      EXPECT_THAT(result.errors, AllOf(HasSubstr("VK_ERROR_DEVICE_LOST"), HasSubstr("watchdog")));
      EXPECT_EQ(std::ranges::count(Lines(result.errors), "dispatched"), 1);
    }
  }
}

TEST_F(VkRun, FailsIfTheDriverDropsWorkItems) {
  const Module kernel =
      OpenClModule("kernel void k(global int* out) { out[get_global_id(0)] = 1; }");
  const Module shader = GlslModule(R"(#version 450
    layout(local_size_x = 20) in;
    layout(binding = 0) buffer B { int o[]; };
    void main() { o[gl_GlobalInvocationID.x] = 1; })");
  for (const Module& module : {kernel, Translate(kernel).module, shader}) {
    for (const char* option : {"--no-check", "--without=VK_SUBGROUP_FEATURE_BALLOT_BIT",
                               "--without=VK_EXT_external_memory_host"}) {
      const auto command =
          Command(module, {"--global=200000", "--local=20", "--arg=i32[200000]", option});
      EXPECT_EQ(RunProgram(command, WithFault("none")).status, 0);
      const ProgramResult result = RunProgram(command, WithFault("drop-group"));
      EXPECT_EQ(result.status, 1);
      EXPECT_THAT(result.errors, HasSubstr("199980 of its 200000 work-items reached a return"));
    }
  }
}

TEST_F(VkRun, FailsIfTheDriverDropsWorkItemsOfAFlood) {
  const Module kernel = OpenClModule(R"(kernel void k() { printf("."); })");
  for (const char* option : {"--no-check", "--without=storageBuffer8BitAccess"}) {
    const auto command =
        Command(kernel, {"--global=500,30,2", "--local=20,1,1", "--offset=7,8,9", option});
    const ProgramResult whole = RunProgram(command, WithFault("none"));
    EXPECT_EQ(whole.status, 0);
    EXPECT_EQ(whole.output, std::string(30000, '.'));
    const ProgramResult result = RunProgram(command, WithFault("drop-group"));
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.errors, HasSubstr("28800 of its 30000 work-items reached a return"));
  }
}

TEST_F(VkRun, RefusesAMisspeltFeature) {
  const ProgramResult result = RunProgram(Command(GlslModule(kCount), {"--without=shaderFloat46"}));
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.errors, AllOf(HasSubstr("'shaderFloat46'"), HasSubstr("shaderFloat64")));
}

TEST_F(VkRun, PassesOverADeviceWithoutTheMemoryModel) {
  const ProgramResult result =
      RunProgram(Command(GlslModule(kCount), {"--without=vulkanMemoryModelDeviceScope"}));
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.errors,
              HasSubstr("unusable because it lacks the feature vulkanMemoryModelDeviceScope"));
}

TEST_F(VkRun, ShowsEveryLineToASlowReaderAfterAnInterrupt) {
  // More text than a pipe holds, and then a hang. The reader sleeps through the interrupt's grace.
  const std::string module = folder().Write("slow.spv", BytesOf(OpenClModule(R"(
    kernel void k(global volatile int* flag) {
      if (get_global_id(0) == 0) for (int i = 0; i < 20000; ++i) printf("line %d of many\n", i);
      while (*flag == 0) {}
    })")));
  const ProgramResult result =
      RunProgram({"bash", "-c",
                  R"(timeout 3 "$0" "$1" --global 1000000000 --arg 'i32[1]' | { sleep 9; cat; })",
                  BuiltProgram("vk-run"), module});
  std::string wanted;
  for (int i = 0; i < 20000; ++i) wanted += fmt::format("line {} of many\n", i);
  EXPECT_TRUE(result.output == wanted) << result.output.size();
}

TEST_F(VkRun, TimeoutStopsAHungKernelAndKeepsItsOutput) {
  for (const char* option :
       {"--transport=auto", "--transport=layer", "--without=VK_EXT_external_memory_host"}) {
    // The layer rules out compiling beforehand, so the driver's compile time counts too.
    RunningProgram program(HangCommand({"--timeout=2", option}));
    const ProgramResult result = program.Wait();
    EXPECT_EQ(result.status, 1);
    EXPECT_EQ(result.output, "waiting\n");
    EXPECT_THAT(result.errors, HasSubstr("timed out after 2 s"));
    EXPECT_EQ(result.errors.find("the layer's time") != std::string::npos,
              std::string_view(option).ends_with("layer"));
    EXPECT_TRUE(GroupIsGone(program.pid()));
  }
}

TEST_F(VkRun, LeavesNoWorkerBehindWhenItIsKilled) {
  // The worker holds standard error open for as long as it lives, and so the pipe of this shell.
  const std::vector<std::string> command = HangCommand({});
  std::vector<std::string> shell{
      "bash", "-c", R"(timeout --foreground -s KILL 1 "$@" 2>&1 | timeout 30 cat)", "bash"};
  shell.insert(shell.end(), command.begin(), command.end());
  EXPECT_EQ(RunProgram(shell).status, 0);
}

TEST_F(VkRun, InterruptStopsAHungKernelAndKeepsItsOutput) {
  // An interrupt that comes before the kernel has started finds nothing to print.
  ProgramResult result;
  for (auto delay = 500ms; result.output.empty() && delay < 20s; delay *= 2) {
    RunningProgram program(HangCommand({}));
    std::this_thread::sleep_for(delay);
    kill(-program.pid(), SIGINT);
    result = program.Wait();
    EXPECT_TRUE(GroupIsGone(program.pid()));
  }
  EXPECT_EQ(result.status, 1);
  EXPECT_EQ(result.output, "waiting\n");
  EXPECT_THAT(result.errors, HasSubstr("interrupted"));
}

void TimeOutInProcess() {
  std::array flag{0};
  const RunOutcome run = TryRun(OpenClModule(kHang), {ByPointer(flag)}, {.global = {1000000000}},
                                {.options = {.timeout = 300ms}});
  fmt::print(stderr, "{}{}", run.text, run.error);
  std::_Exit(0);
}

TEST(LibraryDeathTest, TimeoutAbandonsAKernelThatIsNotIsolated) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(TimeOutInProcess(), testing::ExitedWithCode(0), "waiting\nkernel 'hang' timed out");
}

TEST(Examples, RunKernelUsesTheCallersBuffer) {
  const TempFolder folder;
  const Module kernel = OpenClModule(R"(
    kernel void scale(float factor, global float* values) {
      size_t i = get_global_id(0);
      printf("%g becomes %g\n", values[i], values[i] * factor);
      values[i] *= factor;
    })");
  const ProgramResult result =
      RunProgram({BuiltProgram("example-run-kernel"), folder.Write("scale.spv", BytesOf(kernel))});
  EXPECT_EQ(result.output,
            "work-item 0: 1 becomes 2.5\nwork-item 1: 2 becomes 5\nwork-item 2: 3 becomes 7.5\n"
            "last value: 7.5\n");
  EXPECT_EQ(result.status, 0);
}

TEST(Examples, ManyLaunchesKeepsItsBufferOnTheDevice) {
  const TempFolder folder;
  const Module kernel = OpenClModule(R"(
    kernel void scale(float factor, global float* values) {
      values[get_global_id(0)] *= factor;
      if (get_global_id(0) == 0) printf("%g\n", values[0]);
    })");
  const ProgramResult result = RunProgram(
      {BuiltProgram("example-many-launches"), folder.Write("scale.spv", BytesOf(kernel))});
  EXPECT_EQ(result.output, "2\n6\n24\nlast value: 72\n");
  EXPECT_EQ(result.status, 0);
}

TEST(Examples, OwnDeviceDecodesExactText) {
  const TempFolder folder;
  // The string takes messages of its own, which the two work-items interleave.
  const Module kernel = OpenClModule(R"(
    kernel void k() {
      int i = get_global_id(0);
      char name[10];
      for (int k = 0; k < 10; ++k) name[k] = k < 9 ? 'a' + k + i : 0;
      printf("%-+3d|%c|%s|%a\n", i, 'x' + i, name, 1.5f);
    })");
  const ProgramResult result =
      RunProgram({BuiltProgram("example-own-device"), folder.Write("k.spv", BytesOf(kernel))});
  EXPECT_THAT(SortedLines(result.output),
              testing::ElementsAre("+0 |x|abcdefghi|0x1.8p+0", "+1 |y|bcdefghij|0x1.8p+0"));
  EXPECT_THAT(result.errors, testing::Not(HasSubstr("VUID")));
  EXPECT_EQ(result.status, 0);
}

}  // namespace
}  // namespace clprintf2vk::test

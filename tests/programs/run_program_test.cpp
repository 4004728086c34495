#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <csignal>
#include <filesystem>

#include "tests/support/kernels.h"
#include "tests/support/programs.h"

namespace clprintf2vk::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using Words = std::vector<std::string>;

constexpr const char* kSource = R"(kernel void add(global int* data, int step) {
  const int i = get_global_id(0);
  data[i] += step;
  printf("%d has %d\n", i, data[i]);
}
kernel void alias(global int* a, global int* b) { a[1] = 40; b[2] += b[1]; }
kernel void bits(float x) { printf("%x\n", as_uint(x)); }
kernel void hello(void) { printf("hello %d\n", (int)get_global_id(0)); }
kernel void clash(global int* data) { data[0] = get_global_id(0); }
kernel void crash(global int* data) {
  printf("about to crash\n");
  data[(long)data[1] << 43] = 1;
}
kernel void slow(volatile global int* data) {
  if (get_global_id(0) == 0) printf("about to be slow\n");
  for (int i = 0; i < 50000; ++i) atomic_inc(data);
})";
constexpr const char* kSlowLaunch = "slow:100000000";

std::string ScriptProgram() {
  return fs::read_symlink("/proc/self/exe").parent_path() / "opencl_script";
}

Words Command(Words options, const Words& steps) {
  options.insert(options.begin(), BuiltProgram("vk-run"));
  options.insert(options.end(), {"--", ScriptProgram(), kSource});
  options.insert(options.end(), steps.begin(), steps.end());
  return options;
}

ProgramResult RunScript(const Words& options, const Words& steps) {
  return RunProgram(Command(options, steps));
}

ProgramResult RunShell(Words options, const std::string& line, const std::string& input = {}) {
  options.insert(options.begin(), BuiltProgram("vk-run"));
  options.insert(options.end(), {"--", "sh", "-c", line, ScriptProgram(), kSource});
  return RunProgram(options, {.input = input});
}

bool RunsOnCpu() {
  return std::ranges::any_of(ListDevices(), [](const DeviceInfo& device) {
    return device.is_default && device.type == "CPU";
  });
}

TEST(RunProgram, KeepsTheKernelsTextInOrderWithTheProgramsOwn) {
  const ProgramResult result =
      RunScript({"--sort"}, {"say:first", "add:2", "wait", "hello:1", "fork", "say:then"});
  EXPECT_THAT(Lines(result.output), ElementsAre("first", "0 has 7", "1 has 8", "then", "hello 0"));
  EXPECT_EQ(result.errors, "");
  EXPECT_EQ(result.status, 0);
}

TEST(RunProgram, AppliesOptionsToTheKernelsNamed) {
  const ProgramResult result =
      RunScript({"--entry", "add", "--entry", "ad", "--only", "2", "--json"},
                {"add:4", "add:2", "hello:1", "show"});
  EXPECT_THAT(
      Lines(result.output),
      ElementsAre(AllOf(testing::StartsWith("{"), HasSubstr("2 has 9")), "hello 0", "sum 162"));
  EXPECT_THAT(result.errors, HasSubstr("launched no kernel named 'ad'"));
}

TEST(RunProgram, ReportsAFaultAndGoesOn) {
  const ProgramResult result = RunScript({"--only", "0"}, {"hello:1", "add:17", "hello:1"});
  EXPECT_THAT(Lines(result.output), ElementsAre("hello 0", "0 has 7", "hello 0"));
  EXPECT_THAT(result.errors,
              AllOf(HasSubstr("launch 2: kernel 'add'"), HasSubstr(":3: work-item 16"),
                    HasSubstr("offset 64 of argument 0 'data'")));
  EXPECT_EQ(result.status, 1);
  EXPECT_EQ(RunScript({}, {"add:17", "exit:5"}).status, 5);
}

TEST(RunProgram, ChecksMoreOnRequest) {
  EXPECT_EQ(RunScript({}, {"clash:4"}).status, 0);
  EXPECT_THAT(RunScript({"--check"}, {"clash:4"}).errors, HasSubstr("race"));
  EXPECT_EQ(RunScript({"--check", "--entry", "hello"}, {"clash:4", "hello:1"}).errors, "");
}

TEST(RunProgram, NumbersLaunchesAcrossChildProcesses) {
  const ProgramResult result =
      RunShell({"--only", "0"}, R"("$0" "$1" hello:1 hello:1; "$0" "$1" add:17; true)");
  EXPECT_THAT(result.errors, HasSubstr("launch 3: kernel 'add'"));
  EXPECT_EQ(result.status, 1);
}

TEST(RunProgram, KeepsTheLinesOfTwoProcessesWholeInOnePipe) {
  const ProgramResult result = RunShell(
      {},
      R"(("$0" "$1" hello:50000 & "$0" "$1" hello:50000; wait) | (sleep 2; grep -cx 'hello [0-9]*'))");
  EXPECT_EQ(result.output, "100000\n");
}

TEST(RunProgram, PassesInputAndStatusThrough) {
  const ProgramResult result = RunShell({}, "cat; exit 3", "typed\n");
  EXPECT_EQ(result.output, "typed\n");
  EXPECT_EQ(result.status, 3);
  EXPECT_EQ(RunShell({}, "kill -TERM $$").status, 128 + SIGTERM);
  EXPECT_EQ(RunProgram({BuiltProgram("vk-run"), "--", "no-such-program"}).status, 127);
  EXPECT_EQ(RunShell({"--global", "4"}, "true").status, 2);
}

TEST(RunProgram, PassesSignalsOn) {
  const ProgramResult result = RunShell(
      {}, "trap 'echo caught; exit 4' TERM; env kill -TERM $PPID; while :; do sleep 0.01; done");
  EXPECT_EQ(result.output, "caught\n");
  EXPECT_EQ(result.status, 4);
}

TEST(RunProgram, EndsAProgramOfWhichOnlyTheDriversThreadsAreLeft) {
  RunningProgram running(Command({}, {"leave"}));
  RunProgram(
      {"sh", "-c",
       R"(until grep -sl "^PPid:.$0$" /proc/[0-9]*/status | xargs -r grep -s zombie | grep -q .; do sleep 0.05; done)",
       std::to_string(running.pid())});
  kill(running.pid(), SIGTERM);
  EXPECT_EQ(running.Wait().status, 128 + SIGKILL);
}

TEST(RunProgram, FinishesLaunchesBeforeAnAbort) {
  // The read that does not block holds the second launch back.
  const ProgramResult result = RunScript({}, {"hello:1", "fetch", "add:1", "abort"});
  EXPECT_EQ(result.output, "hello 0\n0 has 7\n");
  EXPECT_EQ(result.status, 128 + SIGABRT);
  EXPECT_THAT(result.errors, Not(HasSubstr("launch")));
}

TEST(RunProgram, SaysWhenAKilledProcessHeldALaunchBack) {
  const ProgramResult result = RunScript({}, {kSlowLaunch, "fetch", "hello:1", "kill"});
  EXPECT_THAT(result.errors, HasSubstr("never ran"));
}

TEST(RunProgram, SaysWhenAProcessLeftLaunchesBehind) {
  // Whether the launch has reached the device by then depends on the clock.
  const ProgramResult result = RunScript({}, {"hello:1", "quit"});
  EXPECT_THAT(result.output + result.errors, testing::AnyOf("hello 0\n", HasSubstr("launch 1")));
}

TEST(RunProgram, ShowsTheTextOfAKernelThatCrashesItsProcess) {
  if (!RunsOnCpu()) GTEST_SKIP() << "it would reset a GPU";
  const ProgramResult result = RunScript({"--no-check"}, {"hello:1", "crash:1", "hello:1", "wait"});
  EXPECT_THAT(Lines(result.output), ElementsAre("hello 0", "about to crash"));
  EXPECT_THAT(result.errors, HasSubstr("launch 2: kernel 'crash' faulted"));
  EXPECT_EQ(result.status, 128 + SIGSEGV);
}

TEST(RunProgram, ShowsTheTextOfAChildThatIsKilledDuringAKernel) {
  if (!RunsOnCpu()) GTEST_SKIP() << "it would hang a GPU";
  const ProgramResult result =
      RunShell({}, fmt::format(R"("$0" "$1" {} pause:2 kill; true)", kSlowLaunch));
  EXPECT_EQ(result.output, "about to be slow\n");
  EXPECT_THAT(result.errors, HasSubstr("launch 1: kernel 'slow' had not finished"));
  EXPECT_EQ(result.status, 1);
}

TEST(RunProgram, KillsAProgramThatSleepsThroughTwoInterruptsInOneLaunch) {
  if (!RunsOnCpu()) GTEST_SKIP() << "it would hang a GPU";
  const ProgramResult result =
      RunShell({}, fmt::format(R"(trap '' INT; "$0" "$1" {} wait & while kill -0 $! 2>/dev/null; do
                         env kill -INT $PPID; sleep 0.5; done)",
                               kSlowLaunch));
  EXPECT_EQ(result.output, "about to be slow\n");
  EXPECT_THAT(result.errors, HasSubstr("kernel 'slow' had not finished"));
}

TEST(RunProgram, EndsTheProgramWhenAKernelTimesOut) {
  if (!RunsOnCpu()) GTEST_SKIP() << "it would hang a GPU";
  const ProgramResult result =
      RunScript({"--timeout", "1"}, {"say:start", kSlowLaunch, "say:never"});
  EXPECT_THAT(Lines(result.output), ElementsAre("start", "about to be slow"));
  EXPECT_THAT(result.errors, HasSubstr("launch 1: kernel 'slow' timed out after 1 s"));
  EXPECT_EQ(result.status, 1);
}

TEST(RunProgram, SendsTextThroughTheLayerOnRequest) {
  const ProgramResult result =
      RunScript({"--transport", "layer", "--stats", "--sort"}, {"hello:2", "add:1"});
  EXPECT_THAT(Lines(result.output), ElementsAre("hello 0", "hello 1", "0 has 7"));
  EXPECT_THAT(result.errors, AllOf(HasSubstr("in 2 launches"), HasSubstr("3 calls, 3 messages")));
}

TEST(RunProgram, CapturesLaunchesThatReplayFromAnywhere) {
  const TempFolder folder;
  const std::string captures = folder.Path("it's a $folder");
  ASSERT_EQ(RunScript({"--capture", captures},
                      {"add:2", "hello:1", "add:2", "alias:1", "scalar:0x7fc12345", "bits:1"})
                .status,
            0);
  EXPECT_TRUE(fs::exists(captures + "/0002-hello/run.sh"));
  const std::string path =
      fs::path(BuiltProgram("vk-run")).parent_path().string() + ":/usr/bin:/bin";
  const ProgramResult replay = RunProgram({captures + "/0003-add/run.sh", "--only", "1"},
                                          {.environment = {{"PATH", path}}, .folder = "/"});
  EXPECT_EQ(replay.output, "1 has 15\n");
  EXPECT_THAT(replay.errors, IsEmpty());
  const ProgramResult in_place = RunProgram({captures + "/0004-alias/run.sh", "--print", "b"},
                                            {.environment = {{"PATH", path}}});
  EXPECT_THAT(in_place.output, testing::StartsWith("14\n40\n42\n3\n"));
  EXPECT_EQ(RunProgram({captures + "/0005-bits/run.sh"}, {.environment = {{"PATH", path}}}).output,
            "7fc12345\n");

  const ProgramResult again = RunScript({"--capture", captures}, {"hello:1"});
  EXPECT_EQ(again.status, 2);
  EXPECT_THAT(again.output, Not(HasSubstr("hello")));
}

}  // namespace
}  // namespace clprintf2vk::test

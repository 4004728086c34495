// A program's large kernel gains loops where that makes it compile faster. They must never show.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <array>
#include <atomic>
#include <filesystem>
#include <thread>

#include "runner/hosted/session.h"
#include "tests/support/kernels.h"
#include "tests/support/programs.h"

namespace clprintf2vk::test {
namespace {

using hosted::Session;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr uint32_t kSteps = 300;
constexpr uint32_t kCalls = 8;
/// Within every driver's limit, but not with a lap for each call.
constexpr uint32_t kManyLaps = 20000;

/// Defines `uint Laps(uint n, uint count)`.
std::string LapsSource() {
  std::string text = "__attribute__((noinline)) uint Mix(uint n) {";
  for (uint32_t i = 0; i < kSteps; ++i) text += "n = (n ^ n >> 3) * 77;";
  text += "return n; } uint Laps(uint n, uint count) { for (uint i = 0; i < count; ++i) {";
  for (uint32_t i = 0; i < kCalls; ++i) text += "n = Mix(n + i);";
  return text + "} return n; }";
}

uint32_t Laps(uint32_t n, uint32_t count) {
  for (uint32_t i = 0; i < count * kCalls; ++i) {
    n += i / kCalls;
    for (uint32_t step = 0; step < kSteps; ++step) n = (n ^ n >> 3) * 77;
  }
  return n;
}

bool HasLoopLimit() { return Session::Get().runtime().target().Has(*QuirkNamed("loop-limit")); }

hosted::ModuleKernel Build(const std::string& kernel) {
  return {hosted::Module(OpenClModule(LapsSource() + kernel)), "k"};
}

template <typename T>
DeviceBuffer Holding(T value) {
  DeviceBuffer buffer(Session::Get().runtime(), sizeof(value));
  Session::Get().Write(&value, {}, buffer, {}, {sizeof(value)});
  return buffer;
}

uint32_t WordOf(const DeviceBuffer& buffer) {
  uint32_t word = 0;
  Session::Get().Read(buffer, {}, &word, {}, {sizeof(word)});
  return word;
}

void Enqueue(const hosted::ModuleKernel& kernel, const std::vector<DeviceArgument>& arguments) {
  Session::Get().Enqueue(kernel, arguments, {});
}

ProgramResult RunScript(const std::string& option, const std::vector<std::string>& steps) {
  std::vector<std::string> command{
      BuiltProgram("vk-run"), option, "--",
      std::filesystem::read_symlink("/proc/self/exe").parent_path() / "opencl_script",
      LapsSource() + R"(
        kernel void bump(global uint* data) { data[1] += 10; printf("bump\n"); }
        kernel void k(global uint* data, uint count) {
          printf("run %u\n", atomic_inc(data));
          data[1] = Laps(data[1], count);
          printf("%u\n", data[1]);
        })"};
  command.insert(command.end(), steps.begin(), steps.end());
  return RunProgram(command);
}

TEST(AddedLoops, LeaveEffectsAndTextOnce) {
  const uint32_t first = Laps(1, 7);
  const uint32_t second = Laps(first + 10, kManyLaps);
  for (const char* option : {"--check", "--no-check", "--timeout=60", "--transport=layer"}) {
    const ProgramResult result = RunScript(
        option, {"k:1", "bump:1", fmt::format("scalar:{}", kManyLaps), "k:1", "scalar:2", "k:1"});
    EXPECT_THAT(Lines(result.output),
                ElementsAre("run 0", std::to_string(first), "bump", "run 1", std::to_string(second),
                            "run 2", std::to_string(Laps(second, 2))))
        << option;
    EXPECT_EQ(result.errors, "") << option;
  }
}

TEST(AddedLoops, LeaveTheKernelsOwnExcessReportedOnce) {
  if (!HasLoopLimit()) GTEST_SKIP() << "the driver has no loop limit";
  const ProgramResult result = RunScript("--sort", {"scalar:70000", "k:1", "wait"});
  EXPECT_EQ(result.output, "run 0\n");
  EXPECT_THAT(result.errors, HasSubstr("launch 1: kernel 'k' hit the loop limit"));
  EXPECT_EQ(result.errors.find("error: launch"), result.errors.rfind("error: launch"));
}

TEST(AddedLoops, AreUndoneInOverlappingBuffers) {
  const auto kernel = Build(R"(kernel void k(global uint* whole, global uint* part, uint count) {
    whole[0] += 1; whole[1] += 2; part[0] = Laps(part[0], count); })");
  EXPECT_EQ(kernel.plain_form() != nullptr, HasLoopLimit());
  const DeviceBuffer whole = Holding(std::array<uint32_t, 2>{5, 6});
  Enqueue(kernel, {whole, whole.Part(4, 4), DeviceValue::Of(kManyLaps)});
  EXPECT_EQ(WordOf(whole), 6);
  EXPECT_EQ(WordOf(whole.Part(4, 4)), Laps(8, kManyLaps));
}

TEST(AddedLoops, StayOutOfALaunchThatReachesOtherBuffers) {
  const auto kernel = Build(R"(kernel void k(global ulong* address, uint count) {
    global uint* p = (global uint*)*address; *p = Laps(*p, count); })");
  const DeviceBuffer target = Holding(uint32_t{3});
  Enqueue(kernel, {Holding(target.address()), DeviceValue::Of(kManyLaps)});
  EXPECT_EQ(WordOf(target), Laps(3, kManyLaps));
}

TEST(AddedLoops, NeverUndoWhatTheHostWritesToSharedMemory) {
  if (!Session::Get().runtime().limits().shares_host_memory) GTEST_SKIP() << "nothing is shared";
  const auto kernel = Build("kernel void k(global uint* p, uint n) { *p = Laps(*p, n); }");
  const DeviceBuffer buffer = Holding(std::array<uint32_t, 2>{9, 0});
  Session::Get().Finish();
  std::atomic_ref counter(reinterpret_cast<uint32_t*>(buffer.mapped().data())[1]);
  uint32_t counted = 0;
  {
    const std::jthread host([&](const std::stop_token& stop) {
      for (; !stop.stop_requested(); ++counted) ++counter;
    });
    Enqueue(kernel, {DevicePointer{buffer}, DeviceValue::Of(kManyLaps)});
    EXPECT_EQ(WordOf(buffer), Laps(9, kManyLaps));
  }
  EXPECT_EQ(counter, counted);
}

TEST(AddedLoops, StayOutOfAKernelWithVariables) {
  const auto kernel = Build(R"(global uint state = 4;
    kernel void k(global uint* out, uint count) { *out = state = Laps(state, count); })");
  EXPECT_EQ(kernel.plain_form(), nullptr);
  const DeviceBuffer out = Holding(uint32_t{0});
  for (const uint32_t count : {1U, kManyLaps}) Enqueue(kernel, {out, DeviceValue::Of(count)});
  EXPECT_EQ(WordOf(out), Laps(Laps(4, 1), kManyLaps));
}

TEST(AddedLoops, CostASmallKernelNothing) {
  EXPECT_EQ(Build("kernel void k(global uint* p) { *p = Mix(*p); }").plain_form(), nullptr);
}

}  // namespace
}  // namespace clprintf2vk::test

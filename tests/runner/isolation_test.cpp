#include <gmock/gmock.h>
#include <pthread.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <thread>

#include "tests/support/kernels.h"

namespace clprintf2vk::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const Module& Store() {
  static const Module module = OpenClModule(R"(
    global int runs;
    kernel void store(global int* out, long index) {
      printf("run %d\n", ++runs);
      out[index] = 7;
    })");
  return module;
}

TEST(Isolation, WorksFromAHostWithThreadsAndNeverForksIt) {
  const Module& module = Store();
  static std::atomic<int> forks = 0;
  pthread_atfork([] { ++forks; }, nullptr, nullptr);
  // The host's own use of Vulkan is no obstacle either.
  ASSERT_FALSE(ListDevices().empty());
  std::array<std::string, 4> texts;
  std::vector<std::jthread> threads;
  threads.reserve(texts.size());
  for (std::string& text : texts) {
    threads.emplace_back([&] {
      Device device({.isolate = true});
      for (int run = 0; run < 3; ++run) {
        std::array out{0};
        text += RunForText(module, {ByPointer(out), ByValue(int64_t{0})}, {}, {.device = &device});
        text += std::to_string(out[0]);
      }
    });
  }
  threads.clear();
  EXPECT_THAT(texts, testing::Each("run 1\n7run 1\n7run 1\n7"));
// ThreadSanitizer turns vfork into fork.
#ifndef THREAD_SANITIZER
  EXPECT_EQ(forks, 0);
#endif
}

TEST(Isolation, OutlivesTheThreadThatMadeTheDeviceAndACrash) {
  std::optional<Device> device;
  std::jthread([&] { device.emplace(DeviceOptions{.isolate = true}); }).join();
  const Program program(Store());
  std::array out{0, 0};
  std::string text;
  const auto run = [&](int64_t index) {
    const Argument arguments[] = {ByPointer(out), ByValue(index)};
    device->Run(program, arguments, {},
                {.on_text = [&](std::string_view block) { text += block; }});
  };
  run(0);
  try {
    run(int64_t{1} << 44);
    ADD_FAILURE() << "a wild store went unnoticed";
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), ErrorCode::kDeviceLost);
    EXPECT_THAT(error.what(), HasSubstr("run it with checks"));
  }
  run(1);
  EXPECT_EQ(text, "run 1\nrun 1\nrun 1\n");
  EXPECT_THAT(out, ElementsAre(7, 7));
}

std::string ReportOfACrash(DeviceOptions options) {
  options.isolate = true;
  std::array out{0};
  const Argument arguments[] = {ByPointer(out), ByValue(int64_t{1} << 44)};
  try {
    Device(options).Run(Program(Store()), arguments, {}, {});
  } catch (const Error& error) {
    return error.what();
  }
  return "it did not fail";
}

TEST(Isolation, InventsNoExitStatusWhenTheHostIgnoresItsChildren) {
  Store();  // The compiler's own status is needed.
  const auto before = std::signal(SIGCHLD, SIG_IGN);
  const std::string report = ReportOfACrash({});
  std::signal(SIGCHLD, before);
  EXPECT_THAT(report, HasSubstr("faulted (cause unknown"));
}

TEST(Isolation, SaysWhenACrashTookTheOutputWithIt) {
  EXPECT_THAT(ReportOfACrash({.masked_features = {"VK_EXT_external_memory_host"}}),
              HasSubstr("whatever it printed was lost"));
}

TEST(Isolation, KeepsServingMoreProgramsThanItRemembers) {
  Device device({.isolate = true});
  const Module module = GlslModule(R"(#version 450
    #extension GL_EXT_debug_printf : require
    layout(constant_id = 0) const int kNumber = 0;
    void main() { debugPrintfEXT("%d\n", kNumber); })");
  const Program program(module);
  for (const uint64_t run :
       {0, 1, 1, 0, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 0, 1}) {
    std::string text;
    device.Run(program, {}, {}, {.on_text = [&](std::string_view block) { text += block; }},
               {.transport = Transport::kDirect, .spec_values = {{0, run}}});
    EXPECT_EQ(text, std::to_string(run) + "\n");
  }
}

}  // namespace
}  // namespace clprintf2vk::test

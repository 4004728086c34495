// A flood that ends in a crash or a timeout still shows its last lines.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/support/kernels.h"

namespace clprintf2vk::test {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;

TEST(LastLines, SurviveACrashAfterTheLimit) {
  const Module kernel = OpenClModule(R"(kernel void k(global int* null, int calls) {
    for (int i = 0; i < calls; ++i) printf("%d\n", i);
    *null = 1;
  })");
  Device device({.isolate = true});
  const RunOutcome run = TryRun(Translate(kernel).module, {NullArgument{}, ByValue(50000)}, {},
                                {.options = {.max_record_bytes = 8192}, .device = &device});
  // A record is 8 bytes, and the ring is as large as the limit.
  std::string wanted;
  for (int i = 0; i < 50000; ++i) {
    if (i < 1024 || i >= 50000 - 1024) wanted += fmt::format("{}\n", i);
  }
  EXPECT_TRUE(run.text == wanted) << run.text.size();
  EXPECT_THAT(run.error, AllOf(HasSubstr("faulted"), HasSubstr("about 47952 more are not")));
}

TEST(LastLines, SurviveACrashBetweenCallsThatShareAReservation) {
  const Module kernel = OpenClModule(R"(kernel void k(global int* null, int n) {
    printf("%d\n", n);
    printf("%d %d\n", n + 1, n + 2);
    *null = 1;
    printf("too late\n");
  })");
  Device device({.isolate = true});
  const RunOutcome run = TryRun(Translate(kernel).module, {NullArgument{}, ByValue(7)}, {},
                                {.options = {.transport = Transport::kDirect}, .device = &device});
  EXPECT_EQ(run.text, "7\n8 9\n");
  EXPECT_THAT(run.error, HasSubstr("faulted"));
}

TEST(LastLines, SurviveACrashAmongWorkItemsThatPrintAlike) {
  const Module kernel = OpenClModule(R"(kernel void k(global int* null) {
    uint i = get_global_id(0);
    printf("%u\n", i);
    if (i == 40000) *null = 1;
  })");
  Device device({.isolate = true, .open_early = true});
  const RunOutcome run =
      TryRun(Translate(kernel).module, {NullArgument{}}, {.global = {65536}}, {.device = &device});
  EXPECT_THAT(Lines(run.text), testing::Contains("40000"));
  EXPECT_THAT(run.error, HasSubstr("faulted"));
}

TEST(LastLines, OfAFloodThatTimesOutAreWhole) {
  const Module kernel = OpenClModule(R"(kernel void k() {
    uint i = get_global_id(0);
    for (uint k = 0; k < i % 3 + 1; ++k) printf("%u %u %u\n", i, k, i * 2654435761u + k);
  })");
  for (const char* masked : {"", "VK_EXT_external_memory_host"}) {
    Device device({.isolate = true, .masked_features = {masked}});
    const RunOutcome run =
        TryRun(kernel, {}, {.global = {4000000000}, .local = {1024}},
               {.options = {.timeout = 500ms, .max_record_bytes = 1 << 16}, .device = &device});
    EXPECT_THAT(run.error,
                AllOf(HasSubstr("timed out"), ContainsRegex("about [0-9]+ more are not")));
    // The start and the end have room for 4096 records each. A kernel that is still running
    // overwrites some of the end.
    const std::vector<std::string> lines = Lines(run.text);
    ASSERT_GT(lines.size(), 4096) << masked;
    for (const std::string& line : lines) {
      const uint32_t i = std::stoul(line);
      const uint32_t k = std::stoul(line.substr(line.find(' ')));
      ASSERT_EQ(line, fmt::format("{} {} {}", i, k, i * 2654435761U + k));
    }
  }
}

TEST(LastLines, AreAllShownUpToTheLoopLimit) {
  const Module kernel = OpenClModule(R"(kernel void k(uint lines, uint laps) {
    for (uint i = 0; i < lines; ++i) printf("%u\n", i);
    uint x = 1;
    for (uint i = 0; i < laps; ++i) x = x * 1664525 + (x >> 7);
    printf("%u\n", x);
  })");
  std::string wanted;
  for (int i = 0; i < 40000; ++i) wanted += fmt::format("{}\n", i);
  uint32_t x = 1;
  for (uint32_t i = 0; i < 3000000; ++i) x = x * 1664525 + (x >> 7);
  const RunOutcome run = TryRun(kernel, {ByValue(40000), ByValue(3000000)});
  if (run.error.empty()) wanted += fmt::format("{}\n", x);
  EXPECT_TRUE(run.text == wanted) << Lines(run.text).size();
  if (!run.error.empty()) {
    EXPECT_THAT(run.error, HasSubstr("loop limit"));
  }
}

}  // namespace
}  // namespace clprintf2vk::test

#include "clprintf2vk/runtime.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <iterator>
#include <set>
#include <sstream>
#include <thread>

#include "tests/support/kernels.h"

namespace clprintf2vk::test {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

using Arguments = std::vector<DeviceArgument>;

template <typename T>
std::vector<T> ReadAll(Queue& queue, const DeviceBuffer& buffer) {
  std::vector<T> values(buffer.size() / sizeof(T));
  queue.Read(buffer, std::as_writable_bytes(std::span(values)));
  return values;
}

Error FailureOf(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error;
  }
  return Error("it did not fail");
}

/// Without host memory to import, a CPU device keeps its buffers and records as a GPU does.
class EveryMemory : public testing::TestWithParam<bool> {
 protected:
  static RuntimeOptions Options(bool validate = false) {
    RuntimeOptions options{.validate = validate};
    if (!GetParam()) options.masked_features = {"VK_EXT_external_memory_host"};
    return options;
  }

  DeviceKernel Build(std::string_view source, const ModuleOptions& options = {}) const {
    return DeviceKernel(DeviceModule(runtime, OpenClModule(source), options));
  }

  Output Text(bool sort = false) {
    return {.on_text = [this](std::string_view block) { text += block; }, .sort = sort};
  }

  const Runtime runtime{Options()};
  std::string text;
};

INSTANTIATE_TEST_SUITE_P(, EveryMemory, testing::Bool(),
                         [](const auto& test) { return test.param ? "InPlace" : "Staged"; });

TEST_P(EveryMemory, CountsTheWorkItemsOfEachFlood) {
  const Runtime validated(Options(true));
  const DeviceKernel dot(DeviceModule(validated, OpenClModule(R"(kernel void dot_each() {
    printf(".");
  })")));
  Queue queue(validated, Text());
  size_t wanted = 0;
  for (const uint64_t items : {70001, 64, 20000, 1 << 18, 16385}) {
    queue.Enqueue(dot, {}, {.global = {items}});
    if (items == 20000) queue.Finish();
    wanted += items;
  }
  queue.Finish();
  EXPECT_EQ(text, std::string(wanted, '.'));
}

TEST_P(EveryMemory, CountsTheWorkItemsOfEachLargeLaunch) {
  const Runtime validated(Options(true));
  const DeviceKernel last(DeviceModule(validated, OpenClModule(R"(kernel void last() {
    if (get_global_id(0) + 1 == get_global_size(0)) printf("%lu\n", get_global_id(0));
  })")));
  Queue queue(validated, Text());
  std::string wanted;
  for (const uint64_t items : {1 << 20, 64, 1 << 18, 3 << 17}) {
    queue.Enqueue(last, {}, {.global = {items}});
    wanted += fmt::format("{}\n", items - 1);
  }
  queue.Finish();
  EXPECT_EQ(text, wanted);
}

TEST_P(EveryMemory, RunsThousandsOfLaunchesOnceEachAndInOrder) {
  const DeviceKernel step = Build(R"(kernel void step(global uint* state, uint number) {
    state[0] = state[0] * 31 + number;
    printf("%u %u\n", number, state[0]);
  })");
  const DeviceBuffer state(runtime, 4);
  Queue queue(runtime, Text());
  uint32_t expected = 0;
  std::string wanted;
  for (uint32_t number = 0; number < 3000; ++number) {
    queue.Enqueue(step, Arguments{state, DeviceValue::Of(number)}, {});
    expected = expected * 31 + number;
    wanted += fmt::format("{} {}\n", number, expected);
  }
  EXPECT_THAT(ReadAll<uint32_t>(queue, state), ElementsAre(expected));
  EXPECT_TRUE(text == wanted) << text.substr(0, 200);
}

TEST_P(EveryMemory, GivesEachLaunchTheWholeLimitHoweverManyAreInFlight) {
  const DeviceKernel count = Build(R"(kernel void count(global int* runs, int first) {
    for (int i = 0; i < runs[1]; ++i) printf("%d\n", first + i);
    runs[0] += 1;
  })");
  const DeviceBuffer runs(runtime, 8);
  // A record is 8 bytes, so each launch fills the limit exactly.
  Queue queue(runtime, Text(), {.max_record_bytes = 8000});
  queue.Write(runs, std::as_bytes(std::span<const int>({0, 1000})));
  std::string wanted;
  for (int first = 0; first < 300000; first += 1000) {
    queue.Enqueue(count, Arguments{runs, DeviceValue::Of(first)}, {});
    for (int i = 0; i < 1000; ++i) wanted += fmt::format("{}\n", first + i);
  }
  EXPECT_THAT(ReadAll<int>(queue, runs), ElementsAre(300, 1000));
  EXPECT_TRUE(text == wanted);
}

TEST_P(EveryMemory, ReusesItsMemoryAfterAFlood) {
  const DeviceKernel flood = Build(R"(kernel void flood(int calls, global char* name) {
    for (int i = 0; i < calls; ++i) printf("%d %s\n", (int)get_global_id(0) * calls + i, name);
  })");
  const DeviceBuffer name(runtime, 4);
  Queue queue(runtime, Text(true), {.max_record_bytes = 80 << 20});
  queue.Write(name, std::as_bytes(std::span("abc")));
  for (const int calls : {3000, 1, 2500, 2}) {
    text.clear();
    queue.Enqueue(flood, Arguments{DeviceValue::Of(calls), name}, {.global = {64}});
    queue.Finish();
    std::string wanted;
    for (int i = 0; i < 64 * calls; ++i) wanted += fmt::format("{} abc\n", i);
    EXPECT_TRUE(text == wanted) << calls;
  }
}

TEST_P(EveryMemory, ModulesOwnTheirProgramScopeData) {
  const Module words = OpenClModule(R"(
    global int total = 100;
    global int* global remembered;
    kernel void add(int n, global int* place) { total += n; remembered = place; }
    kernel void show(global int* other) { printf("%d %d\n", total, *remembered + *other); })");
  for (const bool check : {false, true}) {
    text.clear();
    const DeviceModule first(runtime, words, {.check = check});
    const DeviceModule second(runtime, words, {.check = check});
    const DeviceBuffer seven(runtime, 4);
    const DeviceBuffer zero(runtime, 4);
    Queue queue(runtime, Text());
    queue.Write(seven, std::as_bytes(std::span<const int>({7})));
    queue.Enqueue(DeviceKernel(first, "add"), Arguments{DeviceValue::Of(1), seven}, {});
    queue.Enqueue(DeviceKernel(second, "add"), Arguments{DeviceValue::Of(20), zero}, {});
    queue.Enqueue(DeviceKernel(first, "add"), Arguments{DeviceValue::Of(2), seven}, {});
    queue.Enqueue(DeviceKernel(first, "show"), Arguments{zero}, {});
    queue.Enqueue(DeviceKernel(second, "show"), Arguments{zero}, {});
    queue.Finish();
    EXPECT_EQ(text, "103 7\n120 0\n");
  }
}

TEST_P(EveryMemory, ReportsAStoredPointerToAFreedBuffer) {
  const DeviceModule module(runtime, OpenClModule(R"(
    global int* global remembered;
    kernel void keep(global int* place) { remembered = place; }
    kernel void use(global int* other) { *remembered = 1; })"),
                            {.check = true});
  Queue queue(runtime, {});
  queue.Enqueue(DeviceKernel(module, "keep"), Arguments{DeviceBuffer(runtime, 4)}, {});
  queue.Finish();
  const DeviceBuffer other(runtime, 4);
  queue.Enqueue(DeviceKernel(module, "use"), Arguments{other}, {});
  EXPECT_THAT(FailureOf([&] { queue.Finish(); }).what(), HasSubstr("has been freed"));
  EXPECT_THAT(ReadAll<int>(queue, other), ElementsAre(0));
}

TEST_P(EveryMemory, FreesACheckedLaunchsBuffersWithoutAFinish) {
  const DeviceKernel show = Build(
      R"(kernel void show(global int* place) { printf("%lu\n", (ulong)place); })", {.check = true});
  Queue queue(runtime, Text());
  for (int i = 0; i < 1500; ++i) queue.Enqueue(show, Arguments{DeviceBuffer(runtime, 4)}, {});
  queue.Finish();
  // A checked pointer holds its buffer's number, which is used again only if that buffer is freed.
  std::istringstream lines(text);
  const std::set<uint64_t> pointers(std::istream_iterator<uint64_t>(lines), {});
  EXPECT_THAT(pointers.size(), AllOf(testing::Gt(256), testing::Lt(600)));
}

TEST_P(EveryMemory, KeepsAQueuedLaunchsBuffersAndCopiesInOrder) {
  const Runtime validated(Options(true));
  const DeviceKernel twice(DeviceModule(validated, OpenClModule(R"(
    kernel void twice(global int* values) { values[get_global_id(0)] *= 2; })")));
  const DeviceKernel add(DeviceModule(validated, GlslModule(R"(#version 450
    layout(binding = 0) buffer A { int a[]; };
    layout(set = 1, binding = 0) buffer B { int b[]; };
    void main() { a[gl_GlobalInvocationID.x] += b[gl_GlobalInvocationID.x]; })")));
  const DeviceBuffer result(validated, 16);
  Queue queue(validated, {});
  for (int round = 0; round < 2; ++round) {
    const DeviceBuffer passing(validated, 16);
    queue.Write(passing, std::as_bytes(std::span<const int>({1, 2, 3, 4})));
    queue.Enqueue(twice, Arguments{passing}, {.global = {4}});
    queue.Enqueue(add, Arguments{result, passing}, {.global = {4}});
    queue.Enqueue(twice, Arguments{passing}, {.global = {4}});
    queue.Copy(passing, 12, result, 0, 4);
  }
  EXPECT_THAT(ReadAll<int>(queue, result), ElementsAre(16, 8, 12, 16));
}

TEST_P(EveryMemory, ReportsAFaultOnceAndGoesOn) {
  const DeviceKernel store = Build(R"(kernel void store(global int* out, int index) {
    printf("at %d\n", index);
    out[index] = 1;
  })",
                                   {.check = true});
  const DeviceBuffer out(runtime, 8);
  Queue queue(runtime, Text());
  for (const int index : {0, 2, 1})
    queue.Enqueue(store, Arguments{out, DeviceValue::Of(index)}, {});
  const Error error = FailureOf([&] { queue.Finish(); });
  EXPECT_EQ(error.code(), ErrorCode::kKernelFault);
  EXPECT_THAT(error.what(),
              AllOf(HasSubstr("launch 2: "), HasSubstr("offset 8 of argument 0 'out'")));
  EXPECT_EQ(text, "at 0\nat 2\nat 1\n");
  EXPECT_THAT(ReadAll<int>(queue, out), Each(1));
}

TEST_P(EveryMemory, RefusesWhatItCannotDoAndStaysUsable) {
  const DeviceKernel one = Build("kernel void one(global int* out) { *out = 1; }");
  const DeviceBuffer out(runtime, 4);
  Queue queue(runtime, {});
  std::array<std::byte, 4> bytes{};
  const auto code_of = [](const std::function<void()>& action) { return FailureOf(action).code(); };
  EXPECT_EQ(code_of([&] { queue.Enqueue(one, {}, {}); }), ErrorCode::kInvalidArgument);
  EXPECT_EQ(code_of([&] { queue.Read(out, bytes, 1); }), ErrorCode::kInvalidArgument);
  EXPECT_EQ(code_of([&] { queue.Copy(out, 0, out, 1, 2); }), ErrorCode::kInvalidArgument);
  EXPECT_EQ(code_of([&] { queue.Enqueue(one, Arguments{DeviceBuffer(Runtime(), 4)}, {}); }),
            ErrorCode::kInvalidArgument);
  EXPECT_EQ(code_of([&] {
              queue.Enqueue(one, Arguments{out}, {.global = {1 << 20}, .local = {1 << 20}});
            }),
            ErrorCode::kLimitExceeded);
  queue.Enqueue(one, Arguments{out}, {});
  EXPECT_THAT(ReadAll<int>(queue, out), ElementsAre(1));
}

TEST_P(EveryMemory, GoesOnAfterTheCallersCallbackThrows) {
  const DeviceKernel say = Build(R"(kernel void say(int n) { printf("%d ", n); })");
  const auto picky = [&](std::string_view block) {
    if (block == "1 ") throw Error("not that one");
    text += block;
  };
  Queue queue(runtime, {.on_text = picky});
  for (int n = 0; n < 3; ++n) queue.Enqueue(say, Arguments{DeviceValue::Of(n)}, {});
  EXPECT_STREQ(FailureOf([&] { queue.Finish(); }).what(), "not that one");
  queue.Enqueue(say, Arguments{DeviceValue::Of(3)}, {});
  queue.Finish();
  EXPECT_EQ(text, "0 2 3 ");
}

TEST_P(EveryMemory, ServesAQueueOnEachOfSeveralThreads) {
  const DeviceKernel add = Build(R"(kernel void add(global int* sum, int n) {
    *sum += n;
    printf("%d\n", *sum);
  })",
                                 {.check = true});
  std::array<std::string, 3> texts;
  {
    std::vector<std::jthread> threads;
    threads.reserve(texts.size());
    for (int n = 1; n <= 3; ++n) {
      threads.emplace_back([&, n] {
        const DeviceBuffer sum(runtime, 4);
        Queue queue(runtime, {.on_text = [&](std::string_view block) { texts[n - 1] += block; }});
        for (int i = 0; i < 300; ++i) queue.Enqueue(add, Arguments{sum, DeviceValue::Of(n)}, {});
      });
    }
  }
  for (int n = 1; n <= 3; ++n) {
    std::string wanted;
    for (int i = 1; i <= 300; ++i) wanted += fmt::format("{}\n", i * n);
    EXPECT_TRUE(texts[n - 1] == wanted) << n;
  }
}

void TimeOutAQueue() {
  const Runtime runtime;
  const DeviceKernel wait(DeviceModule(runtime, OpenClModule(R"(
    kernel void wait(global volatile int* flag, int hangs) {
      if (get_global_id(0) == 0) printf("hangs %d\n", hangs);
      while (hangs && *flag == 0) {}
    })")));
  const DeviceBuffer flag(runtime, 4);
  Queue queue(runtime, {.on_text = [](std::string_view text) { fmt::print(stderr, "{}", text); }},
              {.timeout = std::chrono::milliseconds(500)});
  const auto run_three = [&] {
    for (const int hangs : {0, 1, 0}) {
      queue.Enqueue(wait, Arguments{flag, DeviceValue::Of(hangs)},
                    {.global = {hangs != 0 ? 1U << 30 : 64U}});
    }
    queue.Finish();
  };
  fmt::print(stderr, "{}\n", FailureOf(run_three).what());
  fmt::print(stderr, "{}\n", FailureOf([&] { queue.Flush(); }).what());
  Queue next(runtime, {}, {.timeout = std::chrono::milliseconds(100)});
  const auto run_a_new_pipeline = [&] {
    next.Enqueue(wait, Arguments{flag, DeviceValue::Of(0)}, {.global = {3}, .local = {3}});
  };
  fmt::print(stderr, "{}\n", FailureOf(run_a_new_pipeline).what());
  std::_Exit(0);
}

TEST(QueueDeathTest, NamesTheLaunchThatTimedOutAndThenRefusesMore) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(
      TimeOutAQueue(), testing::ExitedWithCode(0),
      "hangs 0\nhangs 1\nlaunch 2: kernel 'wait' timed out after 0.5 s\n.*the queue can no longer"
      ".*\nthe device is still running a kernel that another queue abandoned");
}

}  // namespace
}  // namespace clprintf2vk::test

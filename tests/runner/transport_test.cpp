#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "tests/support/kernels.h"

namespace clprintf2vk::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Module Shader(std::string_view body, std::string_view declarations = "") {
  return GlslModule(fmt::format(
      "#version 450\n#extension GL_EXT_debug_printf : require\nlayout(local_size_x = 64) in;\n"
      "{}\nvoid main() {{ uint i = gl_GlobalInvocationID.x; {} }}",
      declarations, body));
}

const Module& Flood() {
  static const Module module = Shader(R"(debugPrintfEXT("%u %d\n", i, int(i) * 7 - 1000);)");
  return module;
}

std::string FloodLine(int item) { return fmt::format("{} {}", item, item * 7 - 1000); }

/// Compares without printing megabytes when they differ.
void ExpectSameLines(const std::vector<std::string>& actual,
                     const std::vector<std::string>& wanted) {
  ASSERT_EQ(actual.size(), wanted.size());
  const auto [got, want] = std::ranges::mismatch(actual, wanted);
  if (got == actual.end()) return;
  EXPECT_EQ(*got, *want) << "line " << got - actual.begin();
}

void ExpectFlood(const std::string& text, int items) {
  std::vector<std::string> lines(items);
  for (const std::string& line : Lines(text)) {
    std::string& slot = lines.at(std::stoul(line));
    ASSERT_EQ(slot, "") << "printed twice";
    slot = line;
  }
  for (int i = 0; i < items; ++i) ASSERT_EQ(lines[i], FloodLine(i));
}

TEST(AutoTransport, UsesTheLayerForSmallOutput) {
  Device device({.isolate = true});
  const RunOutcome run = TryRun(Flood(), {}, {.global = {64}}, {.device = &device});
  EXPECT_EQ(run.error, "");
  EXPECT_EQ(run.result.layer_messages, 64);
  ExpectFlood(run.text, 64);
}

TEST(AutoTransport, LeavesTheLayerPartWayWithoutRunningAgain) {
  Device device({.isolate = true});
  const RunOutcome run = TryRun(Shader(R"(for (uint k = i * 500; k < i * 500 + 500; ++k)
                         debugPrintfEXT("%u %d\n", k, int(k) * 7 - 1000);)"),
                                {}, {.global = {64}}, {.device = &device});
  EXPECT_GT(run.result.layer_messages, 0);
  EXPECT_LT(run.result.layer_messages, 1000);
  ExpectFlood(run.text, 32000);
}

TEST(AutoTransport, DeliversAMillionLines) {
  ExpectFlood(RunForText(Flood(), {}, {.global = {1 << 20}}), 1 << 20);
}

TEST(LayerTransport, Delivers131072LinesInFewerMessages) {
  const RunSettings layer{.options = {.transport = Transport::kLayer}};
  // The small run comes first, so that the layer's buffer has to grow.
  EXPECT_EQ(TryRun(Flood(), {}, {.global = {64}}, layer).result.layer_messages, 64);
  const RunOutcome run = TryRun(Flood(), {}, {.global = {131072}}, layer);
  EXPECT_EQ(run.error, "");
  EXPECT_GT(run.result.layer_messages, 0);
  EXPECT_LE(run.result.layer_messages, 131072 / 4);
  ExpectFlood(run.text, 131072);
}

TEST(LayerTransport, LeavesTheEnvironmentAlone) {
  setenv("VK_LAYER_PRINTF_TO_STDOUT", "1", 1);
  const auto snapshot = [] {
    std::vector<std::string> variables;
    for (char** entry = environ; *entry != nullptr; ++entry) variables.emplace_back(*entry);
    std::ranges::sort(variables);
    return variables;
  };
  const std::vector<std::string> before = snapshot();
  Device device;
  ExpectFlood(RunForText(Flood(), {}, {.global = {64}},
                         {.options = {.transport = Transport::kLayer}, .device = &device}),
              64);
  EXPECT_TRUE(snapshot() == before);
  unsetenv("VK_LAYER_PRINTF_TO_STDOUT");
}

class EveryTransport : public testing::TestWithParam<Transport> {
 protected:
  static RunSettings Settings(Output output = {}, Device* device = nullptr) {
    return {.output = std::move(output), .options = {.transport = GetParam()}, .device = device};
  }
};

std::string TransportName(const testing::TestParamInfo<Transport>& test) {
  return std::array{"Auto", "Layer", "Direct"}[static_cast<int>(test.param)];
}

INSTANTIATE_TEST_SUITE_P(, EveryTransport,
                         testing::Values(Transport::kAuto, Transport::kLayer, Transport::kDirect),
                         TransportName);

TEST_P(EveryTransport, IsCleanUnderFullValidation) {
  const Module kernel = OpenClModule(R"(
    constant int kTable[] = {10, 20, 30};
    kernel void k(global int* values, local int* scratch, int add) {
      int i = get_global_id(0);
      scratch[get_local_id(0)] = values[i];
      barrier(CLK_LOCAL_MEM_FENCE);
      for (int k = 0; k < add; ++k) values[i] += kTable[i];
      printf("%d\n", scratch[0]);
    })");
  // Without host memory import, a CPU device stages its buffers as a GPU does.
  for (const char* masked : {"", "VK_EXT_external_memory_host"}) {
    Device device({.validate = true, .masked_features = {masked}});
    std::vector<int> values{1, 2, 3};
    EXPECT_EQ(RunForText(kernel, {ByPointer(values), LocalArgument{8}, ByValue(2)},
                         {.global = {3}, .local = {2}}, Settings({.sort = true}, &device)),
              "1\n1\n3\n");
    EXPECT_THAT(values, ElementsAre(21, 42, 63));
    ExpectFlood(RunForText(Flood(), {}, {.global = {16384}}, Settings({}, &device)), 16384);
  }
}

TEST_P(EveryTransport, KeepsOrderWhenLanesDiverge) {
  constexpr uint32_t kItems = 16384;
  const Module shader = Shader(R"(
    if (i % 3 == 0) debugPrintfEXT("a %u\n", i);
    for (uint k = 0; k < i % 4; ++k) debugPrintfEXT("b %u %u\n", i, k);
    if (i % 64 == 37) debugPrintfEXT("c\n");)");
  std::vector<std::string> wanted;
  for (uint32_t i = 0; i < kItems; ++i) {
    if (i % 3 == 0) wanted.push_back(fmt::format("a {}", i));
    for (uint32_t k = 0; k < i % 4; ++k) wanted.push_back(fmt::format("b {} {}", i, k));
    if (i % 64 == 37) wanted.emplace_back("c");
  }
  ExpectSameLines(Lines(RunForText(shader, {}, {.global = {kItems}}, Settings({.sort = true}))),
                  wanted);
}

TEST_P(EveryTransport, GivesEachWorkItemOfAnUnevenRangeItsOwnRoom) {
  const Module kernel = OpenClModule(R"(kernel void k(global int* count) {
    uint x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    printf("%u %u %u a\n", x, y, z);
    atomic_inc(count);
    printf("%u %u %u b %u\n", x, y, z, x + y);
  })");
  const Launch launch{.global = {37, 23, 21}, .local = {8, 4, 2}, .offset = {5, 6, 7}};
  std::vector<std::string> wanted;
  for (int z = 7; z < 7 + 21; ++z) {
    for (int y = 6; y < 6 + 23; ++y) {
      for (int x = 5; x < 5 + 37; ++x) {
        wanted.push_back(fmt::format("{} {} {} a", x, y, z));
        wanted.push_back(fmt::format("{} {} {} b {}", x, y, z, x + y));
      }
    }
  }
  std::vector<int> count{0};
  ExpectSameLines(Lines(RunForText(kernel, {ByPointer(count)}, launch, Settings({.sort = true}))),
                  wanted);
  std::vector<std::string> lines =
      Lines(RunForText(kernel, {ByPointer(count)}, launch, Settings()));
  std::ranges::sort(lines);
  std::ranges::sort(wanted);
  ExpectSameLines(lines, wanted);
}

TEST_P(EveryTransport, KeepsCallsThatShareAReservationApartAtABarrier) {
  const Module shader = Shader(R"(debugPrintfEXT("a"); debugPrintfEXT("%u", 1); debugPrintfEXT(";");
                                  barrier();
                                  debugPrintfEXT("b%u%u", 2, 3); debugPrintfEXT(";");)");
  std::string wanted;
  for (int i = 0; i < 64; ++i) wanted.insert(0, "a\n1\n;\n").append("b23\n;\n");
  EXPECT_EQ(RunForText(shader, {}, {.global = {64}}, Settings()), wanted);
  wanted.clear();
  for (int i = 0; i < 16384; ++i) wanted += "a\n1\n;\nb23\n;\n";
  EXPECT_TRUE(RunForText(shader, {}, {.global = {16384}}, Settings({.sort = true})) == wanted);
}

TEST_P(EveryTransport, WorksWithoutSubgroupOperations) {
  Device device({.masked_features = {"VK_SUBGROUP_FEATURE_BALLOT_BIT"}});
  ExpectFlood(RunForText(Flood(), {}, {.global = {16384}}, Settings({}, &device)), 16384);
}

TEST_P(EveryTransport, CarriesLongRecordsAndText) {
  const Module kernel = OpenClModule(R"(
    kernel void k(global char* text) {
      long i = get_global_id(0);
      long16 v = (long16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15) + (i << 40);
      int status = printf("%v16lx|%s|%d\n", v, text + i * 100, (int)i);
      text[1000 + i] = status;
    })");
  std::string text(300, ' ');
  std::iota(text.begin(), text.begin() + 90, '!');
  std::string wanted;
  for (int64_t i = 0; i < 4; ++i) {
    for (int k = 0; k < 16; ++k) wanted += fmt::format("{:x}{}", k + (i << 40), k < 15 ? ',' : '|');
    wanted += fmt::format("{}|{}\n", text.substr(i * 100), i);
  }
  text.resize(1000);
  text += "????";
  EXPECT_EQ(RunForText(kernel, {ByPointer(text)}, {.global = {4}}, Settings({.sort = true})),
            wanted);
  EXPECT_EQ(text.substr(1000), std::string(4, '\0'));
}

TEST_P(EveryTransport, FiltersOnTheDevice) {
  RunSettings settings = Settings({.only = WorkItem{70000, 0, 0}});
  settings.options.max_record_bytes = 256;
  EXPECT_EQ(RunForText(Flood(), {}, {.global = {1 << 17}}, settings), FloodLine(70000) + "\n");
}

TEST_P(EveryTransport, RunsAKernelOnceThoughItPrintsFarMoreThanItsRangeSuggests) {
  const int calls = GetParam() == Transport::kLayer ? 300 : 6000;
  const Module shader = Shader(fmt::format(R"(
    values[i] += 1;
    for (uint k = i * {0}; k < i * {0} + {0}; ++k)
      debugPrintfEXT("%u %d\n", k, int(k) * 7 - 1001 + values[i]);)",
                                           calls),
                               "layout(binding = 0) buffer B { int values[]; };");
  Device device({.masked_features = {"VK_EXT_external_memory_host"}});
  std::vector<int> values(64);
  RunSettings settings = Settings({}, GetParam() == Transport::kLayer ? nullptr : &device);
  const RunOutcome run = TryRun(shader, {ByPointer(values)}, {.global = {64}}, settings);
  EXPECT_EQ(run.error, "");
  EXPECT_THAT(values, testing::Each(1));
  ExpectFlood(run.text, 64 * calls);
}

TEST_P(EveryTransport, PastTheLimitPrintsWhatFittedAndCountsTheRest) {
  for (const uint64_t items : {1024, 32768}) {
    RunSettings settings = Settings();
    settings.options.max_record_bytes = 4000;
    const RunOutcome run = TryRun(Flood(), {}, {.global = {items}}, settings);
    const std::vector<std::string> lines = Lines(run.text);
    EXPECT_GT(lines.size(), 10);
    for (const std::string& line : lines) EXPECT_EQ(line, FloodLine(std::stoi(line)));
    EXPECT_THAT(run.error, HasSubstr(fmt::format("{} calls are shown, and {} more are not",
                                                 lines.size(), items - lines.size())));
    EXPECT_THAT(run.error, HasSubstr("--only"));
  }
}

TEST_P(EveryTransport, PastTheLimitKeepsTheStartAndTheEnd) {
  // The float has the bits of a record's header, and the records differ in length.
  const Module kernel = OpenClModule(R"(
    kernel void k(global char* text, float lookalike) {
      for (int i = 0; i < 3000; ++i) {
        if (i % 3 == 0) printf("%d %g %s\n", i, lookalike, text + i % 20);
        else printf("%d %g\n", i, lookalike);
      }
    })");
  std::string text("abcdefghijklmnopqrstuvwxyz", 27);
  const auto line = [&](int i) {
    return i % 3 == 0 ? fmt::format("{} -2048 {}", i, &text[i % 20]) : fmt::format("{} -2048", i);
  };
  for (const char* masked : {"", "VK_EXT_external_memory_host"}) {
    Device device({.masked_features = {masked}});
    RunSettings settings = Settings({}, &device);
    settings.options.max_record_bytes = 5000;
    const RunOutcome run = TryRun(kernel, {ByPointer(text), ByValue(-2048.0F)}, {}, settings);
    const std::vector<std::string> lines = Lines(run.text);
    int first = 0;
    while (first < std::ssize(lines) && lines[first] == line(first)) ++first;
    const int last = std::ssize(lines) - first;
    EXPECT_GT(first, 100);
    EXPECT_GT(last, 100);
    for (int i = 0; i < last; ++i) ASSERT_EQ(lines[first + i], line(3000 - last + i));
    EXPECT_THAT(run.error, HasSubstr(fmt::format("and {} more are not", 3000 - first - last)));
    EXPECT_THAT(run.error,
                HasSubstr(fmt::format("the first {} calls and the last {}", first, last)));
  }
}

TEST_P(EveryTransport, PrintfReturnsMinusOneForALostCall) {
  // A failed run returns no buffers, so the result shows in how many calls follow.
  const Module kernel = OpenClModule(R"(
    kernel void k() {
      for (int i = 0; i < 1000 && printf("%d\n", i) == 0; ++i) {}
    })");
  RunSettings settings = Settings();
  settings.options.max_record_bytes = 400;
  // The call that is beyond the limit is still shown, as the last.
  const RunOutcome run = TryRun(kernel, {}, {}, settings);
  EXPECT_THAT(run.error, HasSubstr("more than the limit of 400 bytes"));
  EXPECT_EQ(Lines(run.text).size(), 400 / 8 + 1);
}

TEST_P(EveryTransport, SharesDescriptorSetsWithAShader) {
  const Module shader = Shader(R"(if (i == 0) debugPrintfEXT("%d\n", a + b);)",
                               "layout(set = 0, binding = 1) buffer A { int a; };"
                               "layout(set = 2, binding = 0) uniform B { int b; };");
  std::array a{40};
  std::array b{2};
  EXPECT_EQ(RunForText(shader, {ByPointer(a), ByPointer(b)}, {}, Settings()), "42\n");
}

TEST(Messages, NameTheirWorkItemAndSourceLine) {
  const Module kernel = OpenClModule("kernel void k() {\n  printf(\"x\");\n}");
  std::vector<std::string> seen;
  const auto note = [&](const Message& message) {
    seen.push_back(fmt::format("{} {},{} line {}", message.text, (*message.work_item)[0],
                               (*message.work_item)[1], message.site->location.line));
  };
  RunForText(kernel, {}, {.global = {1, 2}, .offset = {5, 7}},
             {.output = {.on_message = note, .sort = true}});
  EXPECT_THAT(seen, ElementsAre("x 5,7 line 2", "x 5,8 line 2"));
}

}  // namespace
}  // namespace clprintf2vk::test

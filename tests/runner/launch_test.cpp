#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/support/kernels.h"

namespace clprintf2vk::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

const RunSettings kSorted{.output = {.sort = true}};

const Module& Ids() {
  static const Module module = OpenClModule(R"(
    kernel void ids() {
      for (uint d = 0; d < get_work_dim(); ++d)
        printf("%zu %zu %zu %zu %zu %zu %zu;", get_global_id(d), get_local_id(d), get_group_id(d),
               get_local_size(d), get_enqueued_local_size(d), get_num_groups(d), get_global_size(d));
    })");
  return module;
}

/// What OpenCL's work-item functions give, in the order of --sort.
std::string ExpectedIds(const Launch& launch) {
  uint64_t items = 1;
  for (const uint64_t size : launch.global) items *= size;
  std::string text;
  for (uint64_t item = 0; item < items; ++item) {
    uint64_t rest = item;
    for (size_t d = 0; d < launch.global.size(); rest /= launch.global[d++]) {
      const uint64_t global = launch.global[d];
      const uint64_t local = launch.local[d];
      const uint64_t id = rest % global;
      text += fmt::format("{} {} {} {} {} {} {};", id + launch.offset[d], id % local, id / local,
                          std::min(local, global - id / local * local), local,
                          (global + local - 1) / local, global);
    }
  }
  return text;
}

TEST(Launch, GivesEveryShapeOpenClsIds) {
  for (const Launch& launch :
       {Launch{{6}, {3}, {0}}, Launch{{7}, {4}, {uint64_t{1} << 40}}, Launch{{3}, {8}, {0}},
        Launch{{5, 3}, {2, 2}, {10, 20}}, Launch{{3, 3, 3}, {2, 2, 2}, {1, 2, 3}},
        Launch{{1, 1, 100}, {1, 1, 100}, {0, 0, 0}}}) {
    EXPECT_EQ(RunForText(Ids(), {}, launch, kSorted), ExpectedIds(launch));
  }
}

TEST(Launch, PicksAGroupSizeThatDividesTheRange) {
  const Module kernel = OpenClModule(R"(
    kernel void k(global uint* sizes) {
      if (get_global_linear_id() == 0)
        for (int d = 0; d < 2; ++d) sizes[d] = get_enqueued_local_size(d);
    })");
  for (const auto& [x, y] : {std::pair<uint64_t, uint64_t>{1024, 1}, {101, 3}, {6, 1000}}) {
    std::array<uint32_t, 2> sizes{};
    RunForText(kernel, {ByPointer(sizes)}, {.global = {x, y}});
    EXPECT_EQ(x % sizes[0] + y % sizes[1], 0);
    EXPECT_GE(sizes[0] * sizes[1], 32);
  }
}

TEST(Launch, SplitsARangeBeyondTheGroupCountLimit) {
  const Module kernel = OpenClModule(
      "kernel void k(global uint* out) { out[get_global_id(1)] += get_group_id(1) + 1; }");
  std::vector<uint32_t> out(140000);
  RunForText(kernel, {ByPointer(out)}, {.global = {1, out.size()}, .local = {1, 1}});
  for (size_t i = 0; i < out.size(); ++i) ASSERT_EQ(out[i], i + 1);
}

TEST(Launch, UsesAndEnforcesARequiredSize) {
  const Module kernel = OpenClModule(R"(
    __attribute__((reqd_work_group_size(2, 3, 1))) kernel void k() {
      if (get_global_linear_id() == 0) printf("%zu %zu", get_local_size(0), get_local_size(1));
    })");
  EXPECT_EQ(RunForText(kernel, {}, {.global = {4, 6}}), "2 3");
  EXPECT_THAT(TryRun(kernel, {}, {.global = {4, 6}, .local = {4, 1}}).error,
              HasSubstr("requires a local size of 2,3,1, and the launch asks for 4,1,1"));
}

TEST(Launch, RefusesWithTheLimitAndTheRequest) {
  const auto error = [](const Launch& launch) { return TryRun(Ids(), {}, launch).error; };
  EXPECT_THAT(error({.global = {1 << 20}, .local = {1 << 16}}),
              ContainsRegex("needs 65536 work-items in a group, and .* allows [0-9]+"));
  EXPECT_THAT(error({.global = {0}}), HasSubstr("no work-items"));
  EXPECT_THAT(error({.global = {4}, .local = {0}}), HasSubstr("no work-items"));
  EXPECT_THAT(error({.global = {1, 1, 1, 1}}), HasSubstr("at most 3 dimensions"));
  EXPECT_THAT(error({.global = {uint64_t{1} << 60}}), HasSubstr("the limit is 4294967295"));
  EXPECT_THAT(TryRun(Ids(), {}, {.global = {4}}, {.output = {.only = WorkItem{4, 0, 0}}}).error,
              HasSubstr("outside the range"));

  const Module kernel = OpenClModule("kernel void k(local int* p) { p[get_local_id(0)] = 1; }");
  EXPECT_THAT(TryRun(kernel, {LocalArgument{1 << 24}}).error,
              ContainsRegex("needs 16777216 bytes of local memory, and .* allows [0-9]+"));
}

TEST(Launch, RoundsAShaderUpToWholeGroupsAndSaysSo) {
  const Module shader = GlslModule(R"(#version 450
    #extension GL_EXT_debug_printf : require
    layout(local_size_x = 2, local_size_y_id = 3) in;
    layout(constant_id = 7) const int kBase = 1;
    void main() { debugPrintfEXT("%d", kBase + int(gl_LocalInvocationIndex)); })");
  std::string warnings;
  RunSettings settings = kSorted;
  settings.options.on_warning = [&](std::string_view text) { warnings += text; };
  EXPECT_EQ(RunForText(shader, {}, {.global = {2, 2}, .local = {2, 2}}, settings), "1\n2\n3\n4\n");
  EXPECT_EQ(warnings, "");
  settings.options.spec_values = {{7, 10}};
  EXPECT_EQ(RunForText(shader, {}, {.global = {3}}, settings), "10\n11\n10\n11\n");
  EXPECT_THAT(warnings, HasSubstr("3,1,1 became 4,1,1"));
  settings.options.spec_values = {{99, 0}};
  EXPECT_THAT(TryRun(shader, {}, {}, settings).error, HasSubstr("no specialization constant 99"));
}

TEST(Arguments, AreCheckedAgainstTheParameters) {
  const Module kernel = OpenClModule("kernel void k(int n, global int* out) { *out = n; }");
  std::array out{0, 0};
  EXPECT_THAT(TryRun(kernel, {ByValue(1)}).error, HasSubstr("takes 2 arguments, and was given 1"));
  EXPECT_THAT(TryRun(kernel, {ByValue(1.0), ByPointer(out)}).error,
              HasSubstr("has 8 bytes, and its parameter takes 4"));
  EXPECT_THAT(TryRun(kernel, {ByValue(1), ByValue(1)}).error, HasSubstr("must be a buffer"));
}

TEST(Arguments, ThatAliasShareMemory) {
  const Module kernel =
      OpenClModule("kernel void k(global int* a, global int* b) { a[0] = 5; b[1] = b[0] + 1; }");
  std::array values{0, 0};
  RunForText(kernel, {ByPointer(values), ByPointer(values)});
  EXPECT_THAT(values, ElementsAre(5, 6));
  std::span<int> tail = std::span(values).subspan(1);
  EXPECT_THAT(TryRun(kernel, {ByPointer(values), ByPointer(tail)}).error,
              HasSubstr("starts inside"));
}

TEST(Arguments, MayBeLargerThanPushConstantsAndHoldPointers) {
  const Module kernel = OpenClModule(R"(
    typedef struct { ulong out; int terms[100]; } Big;
    kernel void k(Big big, global int* none) {
      *(global int*)big.out = big.terms[99] + (none == 0);
    })");
  std::array out{0};
  ValueArgument big{std::vector<std::byte>(408), {{0, {std::as_writable_bytes(std::span(out))}}}};
  big.bytes[404] = std::byte{41};
  RunForText(kernel, {big, NullArgument{}});
  EXPECT_EQ(out[0], 42);
}

TEST(Arguments, LargerThanTheStagingBufferSurviveTheRoundTrip) {
  const Module kernel =
      OpenClModule("kernel void k(global int16* p) { p[get_global_id(0)] += 2; }");
  Device device({.masked_features = {"VK_EXT_external_memory_host"}});
  std::vector<int> values(5 << 20);
  for (size_t i = 0; i < values.size(); ++i) values[i] = static_cast<int>(i);
  RunForText(kernel, {ByPointer(values)}, {.global = {values.size() / 16}}, {.device = &device});
  for (size_t i = 0; i < values.size(); ++i) ASSERT_EQ(values[i], i + 2);
}

TEST(ProgramData, HasItsPointersRelocated) {
  const Module kernel = OpenClModule(R"(
    global int first[] = {1, 2, 3};
    global int* global pointers[] = {first + 2, first};
    kernel void k(int i) { printf("%d", *pointers[i]); })",
                                     {.standard = "CL2.0"});
  EXPECT_EQ(RunForText(kernel, {ByValue(0)}), "3");
  EXPECT_EQ(RunForText(kernel, {ByValue(0)}, {}, {.check = true}), "3");
}

TEST(Features, MissingFloat64StopsOnlyTheKernelThatComputesInDouble) {
  const Module original = OpenClModule(R"(
    kernel void wide(double x) { printf("%f", x * x); }
    kernel void narrow(float x) { printf("%.2f", x * x); })");
  Device device({.validate = true, .masked_features = {"shaderFloat64"}});
  for (const Module& module : {original, Translate(original).module}) {
    EXPECT_EQ(RunForText(module, {ByValue(1.5F)}, {}, {.entry = "narrow", .device = &device}),
              "2.25");
    EXPECT_THAT(TryRun(module, {ByValue(1.5)}, {}, {.entry = "wide", .device = &device}).error,
                AllOf(HasSubstr("computes in double"), HasSubstr("shaderFloat64")));
  }
}

TEST(Features, MissingNarrowTypesAreEmulated) {
  const Module kernel = OpenClModule(R"(
    kernel void k(global uchar* bytes, global short* shorts) {
      bytes[get_global_id(0)] += 200;
      shorts[get_global_id(0)] -= 300;
    })");
  Device device({.validate = true,
                 .masked_features = {"shaderInt8", "shaderInt16", "storageBuffer8BitAccess",
                                     "storageBuffer16BitAccess"}});
  std::vector<uint8_t> bytes(7, 100);
  std::vector<int16_t> shorts(7, 100);
  RunForText(kernel, {ByPointer(bytes), ByPointer(shorts)}, {.global = {7}}, {.device = &device});
  EXPECT_THAT(bytes, Each(44));
  EXPECT_THAT(shorts, Each(-200));
}

TEST(Devices, AreChosenByIndexOrName) {
  const std::vector<DeviceInfo> devices = ListDevices();
  const auto best = std::ranges::find_if(devices, &DeviceInfo::is_default);
  ASSERT_NE(best, devices.end());
  const Module shader = GlslModule("#version 450\nvoid main() {}");
  for (const std::string& name :
       {std::string(), std::to_string(best - devices.begin()), best->name.substr(1, 5)}) {
    Device device({.name = name});
    EXPECT_EQ(TryRun(shader, {}, {}, {.device = &device}).result.device, best->name);
  }
  Device missing({.name = "abacus"});
  EXPECT_THAT(TryRun(shader, {}, {}, {.device = &missing}).error,
              AllOf(HasSubstr("'abacus'"), HasSubstr(best->name)));
}

TEST(LoopLimit, NeverLetsAWrongNumberThrough) {
  const Module kernel = OpenClModule(R"(
    kernel void k(uint n) {
      printf("before\n");
      uint x = 1;
      for (uint i = 0; i < n; ++i) x = x * 1664525 + (x >> 7);
      printf("%u\n", x);
    })");
  for (const uint32_t laps : {30000U, 3000000U}) {
    uint32_t x = 1;
    for (uint32_t i = 0; i < laps; ++i) x = x * 1664525 + (x >> 7);
    const RunOutcome run = TryRun(kernel, {ByValue(laps)});
    if (run.error.empty()) {
      EXPECT_EQ(run.text, fmt::format("before\n{}\n", x));
      continue;
    }
    EXPECT_GT(laps, 65535);
    EXPECT_EQ(run.text, "before\n");
    EXPECT_THAT(run.error, AllOf(HasSubstr("65,535"), HasSubstr("newer Mesa")));
  }
}

TEST(Checks, FindTheOneOfManyVariablesThatAPointerReaches) {
  // Array `a<i>` has i + 1 elements, and its last holds i.
  std::string source = "kernel void k(int which, int index) {\n  int* p = 0;\n";
  for (int i = 0; i < 40; ++i) {
    source += fmt::format("int a{0}[{0} + 1]; a{0}[{0}] = {0}; if (which == {0}) p = a{0};\n", i);
  }
  const Module kernel =
      OpenClModule(source + R"(p[index] += 100; printf("%d", p[index]); })", {.optimization = "0"});
  const auto run = [&](int which, int index) {
    return TryRun(kernel, {ByValue(which), ByValue(index)}, {}, {.check = true});
  };
  for (const int which : {0, 17, 39}) {
    EXPECT_EQ(run(which, which).text, std::to_string(100 + which));
    EXPECT_THAT(run(which, which + 1).error,
                HasSubstr(fmt::format("reads 4 bytes at offset {} of", 4 * which + 4)));
    EXPECT_THAT(run(which, -1).error, HasSubstr(fmt::format("which has {} bytes", 4 * which + 4)));
  }
  EXPECT_THAT(run(40, 0).error, HasSubstr("null"));
}

TEST(Checks, NameTheWorkItemObjectOffsetAndLine) {
  const Module kernel =
      OpenClModule(R"(kernel void k(global int* out, local int* scratch, int mode) {
      int i = get_global_id(0);
      printf("%d ", i);
      if (mode == 0) out[i] = 1;
      if (mode == 1) scratch[i - 1] = 1;
      if (mode == 2) printf("%d", out[3]);
      printf("ok ");
    })",
                   {.optimization = "0"});
  std::array out{0, 0};
  const auto run = [&](int mode, const Argument& buffer) {
    return TryRun(kernel, {buffer, LocalArgument{16}, ByValue(mode)}, {.global = {4}},
                  {.check = true, .output = {.sort = true}});
  };
  const RunOutcome overrun = run(0, ByPointer(out));
  EXPECT_EQ(overrun.text, "0 ok 1 ok 2 3 ");
  EXPECT_THAT(overrun.error,
              AllOf(HasSubstr("kernel.cl:4: work-item 2,0,0 writes 4 bytes at offset 8 of "
                              "argument 0 'out', which has 8 bytes"),
                    HasSubstr("1 more work-item")));
  EXPECT_THAT(out, Each(0));
  EXPECT_THAT(run(1, ByPointer(out)).error,
              HasSubstr("offset -4 of local argument 1 'scratch', which has 16 bytes"));
  EXPECT_THAT(run(2, NullArgument{}).error, HasSubstr("reads 4 bytes at offset 12 from a null"));
  EXPECT_EQ(run(3, ByPointer(out)).error, "");
}

TEST(Checks, AreRefusedForATranslatedModule) {
  EXPECT_THAT(TryRun(Translate(Ids()).module, {}, {}, {.check = true}).error,
              HasSubstr("check the original"));
}

}  // namespace
}  // namespace clprintf2vk::test

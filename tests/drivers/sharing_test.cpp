// Correct kernels that some driver gets wrong without one of the workarounds in translator/quirks.

#include <gtest/gtest.h>

#include <functional>

#include "clprintf2vk/fail.h"
#include "tests/support/kernels.h"

namespace clprintf2vk::test {
namespace {

using Results = std::vector<uint32_t>;

constexpr uint32_t kItems = 64;

Results Tabulate(const std::function<uint32_t(uint32_t)>& value) {
  Results results;
  for (uint32_t i = 0; i < kItems; ++i) results.push_back(value(i));
  return results;
}

/// Runs one group, whose first argument is a zeroed word for each work-item.
Results ResultsOf(const Module& module, Device* device = nullptr, std::vector<Argument> more = {}) {
  Results results(kItems);
  more.insert(more.begin(), ByPointer(results));
  RunForText(module, more, {.global = {kItems}, .local = {kItems}}, {.device = device});
  return results;
}

/// A device that loads modules as a user's own program does.
Device& DeviceWithoutWorkarounds() {
  thread_local Device device([] {
    const std::vector<std::string_view> quirks = QuirkNames();
    return DeviceOptions{.masked_features = {quirks.begin(), quirks.end()}};
  }());
  return device;
}

/// A kernel is right when it is translated for the device, when it is stored with its workarounds,
/// and when it was stored before `quirk` was known.
void ExpectKernel(std::string_view quirk, const std::string& source, const Results& expected,
                  const std::vector<Argument>& more = {}) {
  TranslateOptions unaware;
  unaware.target.Set(QuirkNamed(quirk).value(), false);
  for (const char* level : {"0", "2"}) {
    SCOPED_TRACE(fmt::format("-O{}", level));
    const Module module = OpenClModule(source, {.standard = "CL2.0", .optimization = level});
    EXPECT_EQ(ResultsOf(module, nullptr, more), expected);
    EXPECT_EQ(ResultsOf(Translate(module).module, &DeviceWithoutWorkarounds(), more), expected);
    EXPECT_EQ(ResultsOf(Translate(module, unaware).module, nullptr, more), expected);
  }
}

/// `body` has the buffer `o`, the shared array `s` and its own index `i`.
Module Shader(std::string_view body, std::string_view header = "") {
  return GlslModule(fmt::format(R"(#version 450
      #extension GL_KHR_memory_scope_semantics : require
      #extension GL_KHR_shader_subgroup_basic : require
      {}
      layout(local_size_x = 64) in;
      layout(binding = 0) coherent buffer B {{ uint o[]; }};
      shared uint s[64];
      void main() {{ uint i = gl_LocalInvocationIndex; {} }})",
                                header, body));
}

/// Each work-item takes `step` as often as its index says, and then reads its mirror's count.
std::string CountingKernel(std::string_view step) {
  return fmt::format(R"(kernel void k(global uint* o) {{
      local uint s[64];
      uint i = get_local_id(0);
      s[i] = 0;
      for (uint j = 0; j < i; ++j) {{ {} }}
      s[i] += o[i];
      barrier(CLK_LOCAL_MEM_FENCE);
      o[i] = s[63 - i];
    }})",
                     step);
}

Module CountingShader(std::string_view step, std::string_view header = "") {
  return Shader(fmt::format("for (uint j = 0; j < i; ++j) {{ {} }} s[i] = o[i]; barrier(); "
                            "o[i] = s[63 - i];",
                            step),
                header);
}

Results MirroredCounts() {
  return Tabulate([](uint32_t i) { return 63 - i; });
}

TEST(FencesTest, KeepSubgroupsInStepInKernels) {
  for (const char* step : {"o[i] += 1; mem_fence(CLK_GLOBAL_MEM_FENCE);",
                           "((volatile global uint*)o)[i] += 1; ((volatile local uint*)s)[i] |= 0;",
                           "atomic_fetch_add((global atomic_uint*)o + i, 1);"}) {
    SCOPED_TRACE(step);
    ExpectKernel("fences-yield", CountingKernel(step), MirroredCounts());
  }
}

TEST(FencesTest, KeepSubgroupsInStepInShaders) {
  for (const char* header : {"", "#pragma use_vulkan_memory_model"}) {
    for (const char* step :
         {"o[i] += 1; memoryBarrierBuffer();", "o[i] += 1; groupMemoryBarrier();",
          "atomicAdd(o[i], 1, gl_ScopeDevice, gl_StorageSemanticsBuffer, "
          "gl_SemanticsAcquireRelease);",
          "atomicStore(o[i], j + 1, gl_ScopeDevice, gl_StorageSemanticsBuffer, "
          "gl_SemanticsRelease);"}) {
      EXPECT_EQ(ResultsOf(CountingShader(step, header)), MirroredCounts()) << header << step;
    }
  }
}

TEST(FencesTest, LetEveryCompareExchangeLand) {
  ExpectKernel("fences-yield", R"(kernel void k(volatile global uint* o) {
      volatile global uint* bin = o + get_local_id(0) / 10;
      uint old;
      do old = *bin; while (atomic_cmpxchg(bin, old, old + 1) != old);
    })",
               Tabulate([](uint32_t bin) { return bin < 6    ? 10
                                                  : bin == 6 ? 4
                                                             : 0; }));
}

TEST(BarriersTest, WaitWithoutOrderingMemory) {
  const Module module = Shader(R"(
      atomicAdd(o[63 - i], i);
      controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, 0, 0);
      atomicAdd(o[i], atomicAdd(o[i], 0));)");
  EXPECT_EQ(ResultsOf(module), Tabulate([](uint32_t i) { return 2 * (63 - i); }));
}

TEST(BarriersTest, OfSubgroupsMayDifferInNumber) {
  const Results ones(kItems, 1);
  ExpectKernel("subgroup-barriers-yield", R"(kernel void k(global uint* o) {
      local uint s[64];
      uint i = get_local_id(0), own = get_sub_group_id();
      for (uint round = 0; round < 2; ++round) {
        s[i] = 0;
        for (uint j = 0; j < own; ++j) { s[i] += 1; sub_group_barrier(CLK_LOCAL_MEM_FENCE); }
        barrier(CLK_LOCAL_MEM_FENCE);
        o[i] += s[63] == get_num_sub_groups() - 1;
        barrier(CLK_LOCAL_MEM_FENCE);
      }
      for (uint j = 0; j < own; ++j) sub_group_barrier(CLK_LOCAL_MEM_FENCE);
      o[i] -= 1;
    })",
               ones);
  EXPECT_EQ(ResultsOf(Shader(R"(
      for (uint j = 0; j < gl_SubgroupID; ++j) { o[i] += 1; subgroupBarrier(); }
      o[i] = uint(o[i] == gl_SubgroupID);)")),
            ones);
}

TEST(PrivateArraysTest, KeepAnIndexThatAlsoFeedsAPhi) {
  // `at` is one arm of the choice of `shift`, and indexes the array again after that.
  constexpr const char* kBody = R"(
      for (uint j = 0; j < 8; ++j) p[j] = 10 + j;
      uint at = i & 7, sum = p[at], shift = at;
      if ((i & 8) == 0) { o[i] = 1; shift = 5; }
      p[o[i] & 7] += 100;
      o[i] = (sum << shift) + p[at];)";
  const Results expected = Tabulate([](uint32_t i) {
    const uint32_t at = i & 7;
    const bool taken = (i & 8) == 0;
    return ((10 + at) << (taken ? 5 : at)) + 10 + at + (at == (taken ? 1 : 0) ? 100 : 0);
  });
  ExpectKernel(
      "stale-indexes",
      fmt::format("kernel void k(global uint* o) {{ uint i = get_local_id(0), p[8]; {} }}", kBody),
      expected);
  EXPECT_EQ(ResultsOf(Shader(fmt::format("uint p[8]; {}", kBody))), expected);
}

TEST(ShaderLoopsTest, KeepTheirCountRoundACompareExchangeLoop) {
  const Module module = Shader(R"(barrier();
      for (uint lap = 0; lap < 2 + gl_NumWorkGroups.x; ++lap) {
        uint old;
        do old = atomicOr(o[i & 4], 0); while (atomicCompSwap(o[i & 4], old, old + 1) != old);
      })");
  const Results expected =
      Tabulate([](uint32_t bin) { return bin == 0 || bin == 4 ? 3 * kItems / 2 : 0; });
  EXPECT_EQ(ResultsOf(module), expected);
}

TEST(ShaderLoopsTest, LeaveEachLaneItsOwnValues) {
  // Work-item i searches from its own word for a multiple of 5. A spare lane would never find one.
  for (const uint32_t items : {8, 11}) {
    const Module module = GlslModule(fmt::format(R"(#version 450
        layout(local_size_x = {}) in;
        layout(binding = 0) buffer Out {{ uint o[]; }};
        layout(binding = 1) buffer In {{ uint numbers[]; }};
        uint Next(uint at) {{ while (true) {{ uint x = numbers[at++]; if (x % 5 == 4) return x; }} }}
        void main() {{
          uint i = gl_LocalInvocationIndex, at = i, x;
          do x = numbers[at++]; while (x % 5 != 4);
          o[i] = x * 100 + Next(i + 1);
        }})",
                                                 items));
    Results results(kItems);
    Results numbers = Tabulate([](uint32_t i) { return i; });
    RunForText(module, {ByPointer(results), ByPointer(numbers)}, {.global = {items}});
    EXPECT_EQ(results, Tabulate([&](uint32_t i) {
                return i < items ? (i / 5 * 5 + 4) * 100 + (i + 1) / 5 * 5 + 4 : 0;
              }));
  }
}

TEST(LostLapsTest, AConditionalUpdateIsMadeInEveryLap) {
  for (const bool lanes_differ : {false, true}) {
    ExpectKernel(
        "lost-laps",
        fmt::format("kernel void k(global uint* o) {{ uint id = get_global_id(0), b = id * 77; "
                    "uint i = {}; do {{ if (id & 4) b = (id >> 3) + (b & 7); }} while (i-- > 0); "
                    "o[id] = b; }}",
                    lanes_differ ? "id & 3" : "get_work_dim() + 2"),
        Tabulate([&](uint32_t id) {
          uint32_t b = id * 77;
          const uint32_t laps = lanes_differ ? id % 4 + 1 : 4;
          for (uint32_t lap = 0; (id & 4) != 0 && lap < laps; ++lap) b = (id >> 3) + (b & 7);
          return b;
        }));
  }
}

TEST(IdleLoadsTest, DoNotGoThroughNull) {
  for (const char* use : {"if (!optional) return; o[i] = *optional;",
                          "for (uint j = 0; i + j + 1 < o[i]; ++j) o[i] += *optional;",
                          "for (uint j = 0; j < o[0]; ++j) o[i] += optional[j];"}) {
    ExpectKernel("idle-loads",
                 fmt::format("kernel void k(global uint* o, global uint* optional) {{ "
                             "uint i = get_global_id(0); o[i] += i; {} }}",
                             use),
                 Tabulate([](uint32_t i) { return i; }), {NullArgument{}});
  }
}

}  // namespace
}  // namespace clprintf2vk::test

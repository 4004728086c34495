// Each verdict follows from OpenCL's memory model. A kernel that is clean has a twin with a race.

#include <gmock/gmock.h>

#include "clprintf2vk/runtime.h"
#include "tests/support/kernels.h"

namespace clprintf2vk::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

constexpr const char* kKernel = R"(kernel void $NAME(global int* p, global int* q) {
  local int t[64];
  const int l = get_local_id(0), n = get_local_size(0), id = get_global_id(0), g = get_group_id(0);
  $BODY
}
)";

constexpr const char* kMacros = R"(#define LOCAL CLK_LOCAL_MEM_FENCE
#define GLOBAL CLK_GLOBAL_MEM_FENCE
#define A(word) ((volatile global atomic_int*)&word)
#define STORE(word, x, order) atomic_store_explicit(A(word), x, memory_order_##order)
#define LOAD(word, order) atomic_load_explicit(A(word), memory_order_##order)
#define ADD(word, order) atomic_fetch_add_explicit(A(word), 1, memory_order_##order)
#define LOCKED(word, code) for (bool done = false; !done;) if (!atomic_exchange(A(word), 1)) { \
  code; atomic_store(A(word), 0); done = true; }
)";

enum Verdict { kClean, kRace, kDivergence };

struct Case {
  const char* name;
  Verdict verdict;
  const char* body;
};

// They run as three groups of 32. `p` and `q` have 256 zeros each.
constexpr Case kCases[] = {
    {"own_words", kClean, "t[l] = p[id]; p[id] = t[l] + q[0];"},
    {"neighbour_in_lockstep", kRace, "t[l] = l; p[id] = t[l ^ 1];"},
    {"neighbour_after_barrier", kClean, "t[l] = l; barrier(LOCAL); p[id] = t[l ^ 1];"},
    {"overwritten_too_soon", kRace, "t[l] = l; barrier(LOCAL); t[l] = t[l ^ 1];"},
    {"overwritten_in_next_lap", kRace,
     "for (int i = 0; i < n; i++) { t[l] = i; barrier(LOCAL); p[id] += t[l ^ 1]; }"},
    {"reader_among_many_writes", kRace,
     "if (l == 5) t[0] = 1; barrier(LOCAL); p[id] = t[0]; if (l == 31) t[0] = 2;"},
    {"barrier_names_global", kRace, "t[l] = l; barrier(GLOBAL); p[id] = t[l ^ 1];"},
    {"barrier_names_local", kRace, "p[id] = l; barrier(LOCAL); q[id] = p[id ^ 1];"},
    {"global_after_barrier", kClean, "p[id] = l; barrier(GLOBAL); q[id] = p[id ^ 1];"},
    {"barrier_between_groups", kRace, "p[id] = l; barrier(GLOBAL); q[id] = p[id + 1];"},
    {"last_group_overwrites", kRace, "q[id] = p[0]; barrier(GLOBAL); if (id == 95) p[0] = 1;"},
    {"first_group_overwrites", kRace, "q[id] = p[0]; barrier(GLOBAL); if (id == 0) p[0] = 1;"},

    {"one_value", kClean, "p[0] = 7; t[0] = 7; barrier(LOCAL); q[id] = t[0];"},
    {"one_value_after_another", kClean,
     "if (l == 0) t[0] = 0; barrier(LOCAL); t[0] = 1; barrier(LOCAL); p[id] = t[0];"},
    {"one_item_differs", kRace, "p[0] = id == 40;"},
    {"one_group_differs", kRace, "if (l == 0) p[0] = g == 1;"},
    {"two_values_each", kRace, "volatile global int* v = p; *v = 1; *v = 2;"},
    {"one_value_and_a_read", kRace, "volatile global int* v = p; *v = 1; q[id] = *v;"},
    {"high_words_differ", kRace, "*(global long*)p = (long)g << 32;"},

    {"own_bytes", kClean,
     "((global char*)p)[id] = l; ((local char*)t)[l] = l; q[id] = ((local char*)t)[l];"},
    {"byte_in_word", kRace, "p[id] = l; q[id] = ((global char*)p)[4 * id + 7];"},
    {"word_over_bytes", kRace, "((global char*)p)[id] = l; q[id] = p[id / 4];"},
    {"bytes_beside_words", kClean,
     "((global char*)p)[id] = l; ((global long*)q)[id] = ((global long*)p)[20] + l;"},
    {"half_of_a_long", kRace, "((global char*)p)[id] = l; ((global long*)q)[id] = q[2 * id + 3];"},
    {"equal_bytes", kClean,
     "if (id == 0) p[0] = 0x04030201; if (id == 40) ((global char*)p)[2] = 3;"},
    {"own_components", kClean,
     "global int4* v = (global int4*)p; if (l % 2) v[id / 2].x = l; else v[id / 2].zw += v[id / "
     "2].y;"},
    {"one_component", kRace, "((global int4*)p)[id / 2].y = l;"},
    {"copy_of_a_vector", kRace,
     "global int2* v = (global int2*)p + id / 2; int2 x = *v; if (l % 2) x.x = 1; else x.y = 2; *v "
     "= x;"},
    {"overlapping_vectors", kRace, "vstore2((int2)(l), 0, p + id);"},
    {"generic_pointer", kRace,
     "int* x = l % 2 ? (int*)t : (int*)p + id; *x = l; barrier(LOCAL); q[id] = t[0];"},
    {"generic_own", kClean,
     "int* x = l % 2 ? (int*)t + l : (int*)p + id; *x = l; barrier(GLOBAL); q[id] = *x;"},

    {"histogram", kClean,
     "t[l] = 0; barrier(LOCAL); atomic_inc(&t[l % 3]); barrier(LOCAL); atomic_add(&p[l], t[l]);"},
    {"atomic_and_read", kRace, "atomic_inc(p); q[id] = p[0];"},
    {"atomic_and_write", kRace, "if (l == 0) t[0] = 0; p[id] = atomic_inc(t);"},
    {"compare_exchange_loop", kClean,
     "int old; do old = *p; while (atomic_cmpxchg(p, old, old + l) != old);"},
    {"atomic_load_and_read", kClean, "p[id + 1] = LOAD(p[0], relaxed) + p[0];"},

    {"subgroup_barrier", kClean, "t[l] = l; sub_group_barrier(LOCAL); p[id] = t[l ^ 1];"},
    {"subgroup_barrier_too_near", kRace, "t[l] = l; sub_group_barrier(LOCAL); t[l ^ 1] += t[l];"},
    {"subgroup_barrier_names_global", kRace,
     "t[l] = l; sub_group_barrier(GLOBAL); p[id] = t[l ^ 1];"},
    {"subgroup_barrier_between_groups", kRace,
     "p[id] = l; sub_group_barrier(GLOBAL); q[id] = p[id + 32];"},
    {"collective", kClean,
     "t[l] = l; int sum = work_group_reduce_add(l); p[id] = sum + t[n - 1 - l];"},
    {"copy", kClean,
     "event_t e = async_work_group_copy(t, p, n, 0); wait_group_events(1, &e); q[id] = t[n - 1 - "
     "l];"},
    {"copy_without_wait", kRace,
     "event_t e = async_work_group_copy(t, p, n, 0); q[id] = t[l]; wait_group_events(1, "
     "&e);"},

    {"lock", kClean, "if (l < 4) LOCKED(q[0], p[0] += l);"},
    {"lock_and_barrier", kClean,
     "t[0] = 0; barrier(LOCAL); LOCKED(q[g], t[0] += l); barrier(LOCAL); p[id] = t[0];"},
    {"lock_for_each_group", kRace, "if (l == 0) LOCKED(q[g], p[0] += 1);"},
    {"one_without_lock", kRace, "if (l == 0) LOCKED(q[0], p[0] += 1); if (id == 1) p[0] = 9;"},
    {"flag", kClean,
     "if (id == 0) { p[0] = 1; STORE(q[0], 1, release); } else if (LOAD(q[0], acquire)) p[id] = "
     "p[0];"},
    {"flag_acquired_afterwards", kClean,
     "if (id == 0) { p[0] = 1; STORE(q[0], 1, release); } else if (LOAD(q[0], relaxed)) { "
     "LOAD(q[0], acquire); p[id] = p[0]; }"},
    {"flag_too_early", kRace,
     "if (id == 0) { STORE(q[0], 1, release); p[0] = 1; } else if (LOAD(q[0], acquire) < 2) p[id] "
     "= p[0];"},
    {"fence_for_a_barrier", kRace, "t[l] = l; mem_fence(LOCAL); p[atomic_inc(q)] = t[l ^ 1];"},
    {"counter_for_a_barrier", kRace, "t[l] = l; p[ADD(q[0], seq_cst)] = t[l ^ 1];"},
    {"last_group", kClean,
     "p[id] = l; barrier(GLOBAL); if (l == 0) t[0] = ADD(q[0], acq_rel); barrier(LOCAL | GLOBAL); "
     "if (t[0] == 2) q[l + 1] = p[l] + p[l + 32];"},
    {"last_group_relaxed", kRace,
     "p[id] = l; barrier(GLOBAL); if (l == 0) t[0] = ADD(q[0], relaxed); barrier(LOCAL | GLOBAL); "
     "if (t[0] == 2) q[l + 1] = p[l] + p[l + 32];"},
    {"last_group_in_group_scope", kRace,
     "if (l == 0) { p[g] = g; if (atomic_fetch_add_explicit(A(q[0]), 1, memory_order_acq_rel, "
     "memory_scope_work_group) == 2) q[1] = p[0] + p[1]; }"},
    {"last_group_without_barrier", kRace,
     "p[id] = l; if (l == 0) t[0] = ADD(q[0], acq_rel); barrier(LOCAL | GLOBAL); if (t[0] == 2) "
     "q[l + 1] = p[l] + p[l + 32];"},
    {"last_group_with_fence", kClean,
     "if (l == 0) { p[g] = g; mem_fence(GLOBAL); t[0] = atomic_inc(q); } barrier(LOCAL); if (t[0] "
     "== 2 && l < 3) q[l + 1] = p[l]; if (t[0] == 2 && l == 0) q[0] = 0;"},

    {"uniform_barriers", kClean,
     "for (int i = 0; i < g; i++) barrier(LOCAL); if (g == 1) return; barrier(LOCAL); p[id] = 1;"},
    {"early_return", kDivergence, "if (id >= 90) return; barrier(LOCAL); p[id] = 1;"},
    {"first_half_returns", kDivergence,
     "if (l < 16) return; for (int i = 0; i < n; i++) barrier(LOCAL); p[id] = 1;"},
    {"two_barriers", kDivergence,
     "if (l < 16) { p[id] = 1; barrier(LOCAL); q[id] = 1; } else { barrier(GLOBAL); }"},
    {"more_laps", kDivergence, "for (int i = 0; i <= l / 8; i++) barrier(LOCAL);"},
    {"collective_for_some", kDivergence, "if (l != 3) p[id] = work_group_reduce_add(l);"},
};

std::string Replaced(std::string text, std::string_view name, std::string_view value) {
  return text.replace(text.find(name), name.size(), value);
}

/// As --check compiles.
Module Compile(std::string_view source) {
  return OpenClModule(source, {.standard = "CL2.0", .optimization = "0", .for_checks = true});
}

RunOutcome RunAll(const Module& module, const std::vector<Argument>& arguments,
                  const Launch& launch, RunSettings settings = {}) {
  settings.check_all = true;
  return TryRun(module, arguments, launch, settings);
}

TEST(RacesTest, FollowsOpenClsRules) {
  std::string source = kMacros;
  for (const Case& each : kCases)
    source += Replaced(Replaced(kKernel, "$NAME", each.name), "$BODY", each.body);
  const Module module = Compile(source);
  for (const Case& each : kCases) {
    std::vector<int> p(256);
    std::vector<int> q(256);
    const std::string error = RunAll(module, {ByPointer(p), ByPointer(q)},
                                     {.global = {96}, .local = {32}}, {.entry = each.name})
                                  .error;
    SCOPED_TRACE(each.name);
    if (each.verdict == kClean) {
      EXPECT_EQ(error, "");
    } else {
      EXPECT_THAT(error,
                  HasSubstr(each.verdict == kRace ? "has a data race" : "only some of a group"));
    }
  }
}

TEST(RacesTest, NamesBothAccessesAndKeepsTheOutput) {
  const Module module = Compile(R"(
    kernel void k(local int* spare, local int* t) {
      size_t x = get_global_id(0), y = get_global_id(1);
      if (x == 14 && y == 23) t[3] = 1;
      if (x == 14 && y == 22) t[3] = 2;
      barrier(CLK_LOCAL_MEM_FENCE);
      if (x == 14 && y > 21) printf("%d", t[3] > 0);
    })");
  // That group is a partial one.
  const Launch launch{.global = {5, 4}, .local = {3, 2}, .offset = {10, 20}};
  const std::vector<Argument> arguments{LocalArgument{20}, LocalArgument{16}};
  const RunOutcome outcome = RunAll(module, arguments, launch);
  EXPECT_EQ(outcome.text, "11");
  EXPECT_THAT(outcome.error, AllOf(HasSubstr("kernel.cl:4: work-item 14,23,0 writes"),
                                   HasSubstr("kernel.cl:5: work-item 14,22,0 writes"),
                                   HasSubstr("4 bytes at offset 12 of local argument 1 't'"),
                                   Not(HasSubstr("stops printing"))));
  EXPECT_THAT(
      RunAll(module, arguments, launch, {.output = {.json = true}}).text,
      ContainsRegex(
          R"re(\{"fault":"race","kernel":"k","work_item":\[14,2[23],0\],"file":"[^"]*kernel.cl","line":[45],.*"object":"local argument 1 't'","offset":12,"second":\{"work_item":\[14,2[23],0\],"file":"[^"]*kernel.cl","line":[45],)re"));
}

TEST(RacesTest, NamesTheBarrierAndWhoReturns) {
  const Module module = Compile(R"(
    kernel void k() {
      if (get_local_id(0) == 5) return;
      barrier(CLK_LOCAL_MEM_FENCE);
    })");
  EXPECT_THAT(
      RunAll(module, {}, {.global = {64}, .local = {64}}).error,
      ContainsRegex(
          "kernel.cl:4: work-item [0-9]+,0,0 waits at a barrier\n +work-item 5,0,0 returns"));
}

TEST(RacesTest, SeesOneBufferBehindTwoArguments) {
  const Module module = Compile(R"(
    kernel void k(global const int* from, global int* to) {
      to[get_global_id(0)] = from[get_global_id(0) + 1];
    })");
  std::vector<int> one(9);
  std::vector<int> other(9);
  EXPECT_EQ(RunAll(module, {ByPointer(one), ByPointer(other)}, {.global = {8}}).error, "");
  EXPECT_THAT(RunAll(module, {ByPointer(one), ByPointer(one)}, {.global = {8}}).error,
              HasSubstr("data race"));
}

TEST(RacesTest, SeesProgramScopeVariablesAndStoredPointers) {
  const Module module = Compile(R"(
    global int total;
    kernel void variable() { total += 1; }
    kernel void stored(global int* global* table, global int* p) {
      table[get_global_id(0)] = p;
      barrier(CLK_GLOBAL_MEM_FENCE);
      *table[0] = get_global_id(0);
    })");
  const Launch launch{.global = {2}, .local = {2}};
  EXPECT_THAT(RunAll(module, {}, launch, {.entry = "variable"}).error,
              HasSubstr("program-scope variable 'total'"));
  std::vector<uint64_t> table(2);
  std::vector<int> p(1);
  EXPECT_THAT(RunAll(module, {ByPointer(table), ByPointer(p)}, launch, {.entry = "stored"}).error,
              AllOf(HasSubstr("data race"), HasSubstr("argument 1 'p'")));
}

TEST(RacesTest, StoresToComponentsDoNotUndoEachOther) {
  for (const char* level : {"0", "2"}) {
    const Module module = OpenClModule(R"(
      kernel void k(global int4* p) {
        int id = get_global_id(0);
        if (id & 1) p[id / 2].x = id; else p[id / 2].y = id;
      })",
                                       {.optimization = level});
    std::vector<int> p(8, 7);
    RunForText(module, {ByPointer(p)}, {.global = {4}, .local = {4}});
    EXPECT_THAT(p, testing::ElementsAre(1, 0, 7, 7, 3, 2, 7, 7)) << level;
  }
}

TEST(RacesTest, SeesTexels) {
  const Module module = Compile(R"(
    kernel void k(write_only image2d_t out, int mask) {
      int x = get_global_id(0);
      write_imagef(out, (int2)(x & mask, 1), (float4)(x));
    })");
  std::vector<float> texels(8);
  const ImageArgument image{{std::as_writable_bytes(std::span(texels))},
                            {{ChannelOrder::kR, ChannelType::kFloat}, 4, 2}};
  EXPECT_EQ(RunAll(module, {image, ByValue(3)}, {.global = {4}}).error, "");
  EXPECT_THAT(RunAll(module, {image, ByValue(1)}, {.global = {3}}).error,
              HasSubstr("writes texel (0, 1) of argument 0 'out'"));
}

TEST(RacesTest, GroupsTakeTurnsAtTheShadowOfLocalMemory) {
  // Together their shadows would take more than a gigabyte.
  const Module module = Compile(R"(
    kernel void k(global int* sums, int bad_group) {
      local int t[4096];
      int l = get_local_id(0), g = get_group_id(0) + 100 * get_group_id(1);
      t[g == bad_group ? 0 : l] = g + l;
      t[2 + l] = l;
      barrier(CLK_LOCAL_MEM_FENCE);
      if (l == 0) sums[g] = t[0] + t[3];
    })");
  std::vector<int> sums(9000);
  const Launch launch{.global = {200, 90}, .local = {2, 1}};
  EXPECT_EQ(RunAll(module, {ByPointer(sums), ByValue(-1)}, launch).error, "");
  for (int g = 0; g < 9000; ++g) ASSERT_EQ(sums[g], g + 1);
  EXPECT_THAT(RunAll(module, {ByPointer(sums), ByValue(8950)}, launch).error,
              AllOf(HasSubstr("work-item 100,89,0"), HasSubstr("work-item 101,89,0")));
}

TEST(RacesTest, LaunchesDoNotRaceWithEachOther) {
  const Runtime runtime;
  const DeviceKernel kernel(DeviceModule(runtime, Compile(R"(
    kernel void k(global int* p, int shift, int mask) { p[(get_global_id(0) + shift) & mask] += 1; })"),
                                         {.check_all = true}));
  const DeviceBuffer buffer(runtime, 64 * sizeof(int));
  Queue queue(runtime, {});
  const auto launch = [&](int shift, int mask) {
    const std::vector<DeviceArgument> arguments{buffer, DeviceValue::Of(shift),
                                                DeviceValue::Of(mask)};
    queue.Enqueue(kernel, arguments, {.global = {64}, .local = {8}});
  };
  for (int shift = 0; shift < 20; ++shift) launch(shift, 63);
  queue.Finish();
  launch(0, 31);
  EXPECT_THAT([&] { queue.Finish(); }, testing::ThrowsMessage<Error>(HasSubstr("data race")));
}

TEST(RacesTest, SaysThatTheCheckNeedsWideAtomics) {
  Device device({.masked_features = {"shaderBufferInt64Atomics"}});
  std::vector<int> word(1);
  EXPECT_THAT(RunAll(Compile("kernel void k(global int* p) { *p = 1; }"), {ByPointer(word)}, {},
                     {.device = &device})
                  .error,
              HasSubstr("cannot be checked for races"));
}

TEST(RacesTest, RefusesAShadowThatHasNoRoom) {
  // Each work-item that may release takes 32 bytes.
  const Module module = Compile(R"(
    kernel void k(global atomic_int* count, global int* p) {
      if (atomic_fetch_add(count, 1) == 0) *p = 1;
    })");
  std::vector<int> word(1);
  EXPECT_THAT(RunAll(module, {ByPointer(word), ByPointer(word)},
                     {.global = {1 << 16, 1 << 15}, .local = {1, 1}})
                  .error,
              HasSubstr("MiB of shadow memory"));
}

}  // namespace
}  // namespace clprintf2vk::test

// Work-items that work together: atomics, fences, subgroups and work-group collectives.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "tests/language/expect.h"

namespace clprintf2vk::test {
namespace {

/// The value of each of 100 work-items, from -40 to 60 in no order.
int64_t ValueOf(int64_t id) { return id * 37 % 101 - 40; }

/// Every work-item applies each atomic function to a cell of its own in `space`.
void ExpectAtomics(const std::string& space, const std::string& type, const std::string& prefix) {
  const int64_t scale = type == "long" ? int64_t{1} << 33 : 1;
  Longs expected{0, 0, 100, -100, 0, 0, -1, 0, 0, 0, 0, 0};
  for (int64_t id = 0; id < 100; ++id) {
    const int64_t x = ValueOf(id) * scale;
    expected[0] += x;
    expected[1] -= x;
    expected[4] = std::min(expected[4], x);
    expected[5] = std::max(expected[5], x);
    expected[6] &= x | 0x55 * scale;
    expected[7] |= x & 0x33 * scale;
    expected[8] ^= x;
    expected[9] = std::max<uint64_t>(expected[9], x);
    expected[10] += 3 * x;
    expected[11] += x;
  }
  ExpectResults("#define SPACE " + space + "\ntypedef " + type + " T; typedef u" + type +
                    " U;\n#define DO(name) " + prefix + "##name\n" + R"(
    global T in_global[13];
    kernel void test(global long* out, int one) {
      local T in_local[13];
      #define PASTE(a, b) a##b
      #define CELLS(space) PASTE(in_, space)
      volatile SPACE T* cells = CELLS(SPACE);
      int id = get_local_id(0);
      T scale = sizeof(T) == 8 ? 1L << 33 : 1, x = (id * 37 % 101 - 40) * scale;
      if (id < 13) cells[id] = id == 6 ? -1 : 0;
      barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
      DO(add)(cells, x);
      DO(sub)(cells + 1, x);
      DO(inc)(cells + 2);
      DO(dec)(cells + 3);
      DO(min)(cells + 4, x);
      DO(max)(cells + 5, x);
      DO(and)(cells + 6, x | 0x55 * scale);
      DO(or)(cells + 7, x & 0x33 * scale);
      DO(xor)(cells + 8, x);
      DO(max)((volatile SPACE U*)cells + 9, (U)x);
      for (T seen = 0, old; (old = DO(cmpxchg)(cells + 10, seen, seen + 3 * x)) != seen;) seen = old;
      DO(add)(cells + 11, DO(xchg)(cells + 12, x));
      barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
      if (id < 12) out[id] = cells[id] + (id == 11 ? cells[12] : 0);
    })",
                expected, {.items = 100});
}

TEST(AtomicsTest, Global32) { ExpectAtomics("global", "int", "atomic_"); }
TEST(AtomicsTest, Local32) { ExpectAtomics("local", "int", "atomic_"); }
TEST(AtomicsTest, Global64) { ExpectAtomics("global", "long", "atom_"); }
TEST(AtomicsTest, Local64) { ExpectAtomics("local", "long", "atom_"); }

TEST(AtomicsTest, C11FunctionsThroughGenericPointers) {
  ExpectResults(R"(
    __attribute__((noinline)) static void triple_and_add(volatile atomic_uint* cell) {
      uint seen = atomic_load_explicit(cell, memory_order_acquire, memory_scope_device);
      while (!atomic_compare_exchange_weak(cell, &seen, seen * 3 + 1)) {}
    }
    global atomic_uint in_global = ATOMIC_VAR_INIT(0);
    global atomic_flag flag = ATOMIC_FLAG_INIT;
    kernel void test(global long* out, int one) {
      local atomic_uint in_local;
      local atomic_float real;
      int id = get_local_id(0);
      if (id == 0) {
        atomic_init(&in_local, 0);
        atomic_store(&real, 2.5f);
      }
      work_group_barrier(CLK_LOCAL_MEM_FENCE, memory_scope_work_group);
      triple_and_add(id % 4 ? (volatile atomic_uint*)&in_global : (volatile atomic_uint*)&in_local);
      if (!atomic_flag_test_and_set(&flag)) {
        atomic_fetch_add((global atomic_long*)out, (long)(atomic_exchange(&real, 8.0f) * 2));
      }
      work_group_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE, memory_scope_device);
      if (id == 0) {
        atomic_flag_clear(&flag);
        out[1] = atomic_load(&in_local);
        out[2] = atomic_load(&in_global);
        out[3] = atomic_load(&real) + atomic_flag_test_and_set(&flag);
      }
    })",
                // After n steps the cell holds (3^n - 1) / 2.
                {5, (243 - 1) / 2, (14'348'907 - 1) / 2, 8},
                {.items = 20, .needs_kernel_abi = true});
}

TEST(AtomicsTest, FloatsAndDoublesInGlobalAndLocalMemory) {
  for (const std::string bits : {"32", "64"}) {
    for (const std::string space : {"CrossWorkgroup", "Workgroup"}) {
      SCOPED_TRACE(bits + space);
      const Module module = KernelModule({.declarations = fmt::format(R"(
               %real = OpTypeFloat {0}
               %p_real = OpTypePointer {1} %real
               %sum = OpVariable %p_real {1}
               %least = OpVariable %p_real {1}
               %most = OpVariable %p_real {1}
               %five = OpConstant %real 5
               %everything = OpConstant %uint 0x308)",
                                                                      bits, space),
                                          .body = R"(
               OpAtomicStore %sum %u1 %u0 %five
               OpAtomicStore %least %u1 %u0 %five
               OpAtomicStore %most %u1 %u0 %five
               OpControlBarrier %u2 %u2 %everything
               %x = OpConvertUToF %real %id
               %negated = OpFNegate %real %x
               %a = OpAtomicFAddEXT %real %sum %u1 %u0 %x
               %b = OpAtomicFMinEXT %real %least %u1 %u0 %negated
               %c = OpAtomicFMaxEXT %real %most %u1 %u0 %x
               OpControlBarrier %u2 %u2 %everything
               %d = OpLoad %real %sum
               %e = OpLoad %real %least
               %f = OpLoad %real %most
               %r0 = OpConvertFToS %long %d
               %r1 = OpConvertFToS %long %e
               %r2 = OpConvertFToS %long %f)",
                                          .results = {"%r0", "%r1", "%r2"}});
      const Longs each{5 + 49 * 25, -49, 49};
      EXPECT_EQ(ResultsOf(module, 150, {.items = 50}),
                Tabulate(150, [&](int64_t i) { return each[i % 3]; }));
    }
  }
}

TEST(AtomicsTest, FencesPublishEachGroupsResultToTheLast) {
  ExpectResults(R"(
    global long partial[16];
    global atomic_int finished;
    kernel void test(global long* out, int one) {
      local int sum;
      if (get_local_id(0) == 0) sum = 0;
      barrier(CLK_LOCAL_MEM_FENCE);
      // Subgroups pass different numbers of fences on their way to one barrier.
      for (int i = 0; i < get_local_id(0); ++i) {
        atomic_inc(&sum);
        mem_fence(CLK_LOCAL_MEM_FENCE);
      }
      barrier(CLK_LOCAL_MEM_FENCE);
      if (get_local_id(0) != 0) return;
      partial[get_group_id(0)] = sum + get_group_id(0);
      atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, memory_scope_device);
      if (atomic_fetch_add_explicit(&finished, 1, memory_order_relaxed) != 15) return;
      atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acquire, memory_scope_device);
      for (int i = 0; i < 16; ++i) out[0] += partial[i];
    })",
                {16 * (39 * 20) + 120}, {.items = 640, .group = 40});
}

// Of two work-items that each store and then load the other's flag, one must see a store.
TEST(AtomicsTest, SequentialConsistencyOrdersAStoreBeforeALaterLoad) {
  constexpr uint64_t kRounds = 4096;
  const Module module = Compile(R"(
    kernel void test(global long* out, int one, global atomic_int* flags) {
      int self = get_global_id(0);
      for (int i = 0; i < 2 * 4096; i += 2) {
        atomic_store(flags + i + self, 1);
        out[i + self] = atomic_load(flags + i + 1 - self);
      }
    })");
  std::vector<int32_t> flags(2 * kRounds);
  const Longs seen =
      ResultsOf(module, flags.size(), {.items = 2, .group = 1, .arguments = {ByPointer(flags)}});
  for (size_t i = 0; i < seen.size(); i += 2)
    ASSERT_GE(seen[i] + seen[i + 1], 1) << "round " << i / 2;
}

TEST(WorkGroupTest, CollectivesInFullAndPartialGroups) {
  constexpr int64_t kItems = 100;
  constexpr int64_t kGroup = 43;
  Longs expected;
  for (int64_t id = 0; id < kItems; ++id) {
    const int64_t first = id / kGroup * kGroup;
    const Longs all =
        Tabulate(std::min(kGroup, kItems - first), [&](int64_t i) { return ValueOf(first + i); });
    int64_t sum = 0;
    int64_t sum_before = 0;
    int64_t least_before = INT32_MAX;
    uint32_t most_so_far = 0;
    for (int64_t i = 0; const int64_t x : all) {
      sum += x;
      if (first + i < id) sum_before += x;
      if (first + i < id) least_before = std::min(least_before, x);
      if (first + i++ <= id) most_so_far = std::max(most_so_far, static_cast<uint32_t>(x));
    }
    expected.insert(expected.end(),
                    {sum << 32, sum_before, least_before, most_so_far, std::ranges::max(all),
                     all[9], (std::ranges::min(all) > -40) + 2 * (std::ranges::max(all) == 60)});
  }
  ExpectResults(R"(
    kernel void test(global long* out, int one) {
      int x = get_global_id(0) * 37 % 101 - 40;
      out += 7 * get_global_id(0);
      out[0] = work_group_reduce_add((long)x << 32);
      out[1] = work_group_scan_exclusive_add((float)x);
      out[2] = work_group_scan_exclusive_min(x);
      out[3] = work_group_scan_inclusive_max((uint)x);
      out[4] = work_group_reduce_max((double)x);
      out[5] = work_group_broadcast(x, 9 * one);
      out[6] = !!work_group_all(x > -40) + 2 * !!work_group_any(x == 60);
    })",
                expected, {.items = kItems, .group = kGroup});
}

TEST(WorkGroupTest, BroadcastInThreeDimensions) {
  const Module module = Compile(R"(
    kernel void test(global long* out) {
      out[get_global_linear_id()] = work_group_broadcast((long)get_global_linear_id(), 2, 1, 3);
    })");
  Longs out(60);
  RunForText(module, {ByPointer(out)}, {.global = {3, 4, 5}, .local = {3, 4, 5}});
  EXPECT_EQ(out, Longs(60, 2 + 3 * (1 + 4 * 3)));
}

/// A work-item's place in its subgroup, whose members are `first` and the `size - 1` after it.
struct Lane {
  int64_t width, first, size, index;

  int64_t Value(int64_t lane) const { return ValueOf(first + lane); }
  int64_t Sum(int64_t begin, int64_t end, int64_t step = 1) const {
    return begin >= end ? 0 : Value(begin) + Sum(begin + step, end, step);
  }
};

/// Runs statements that set `out[0]` and onwards from `x`, `lane` and `size`. The group's last
/// subgroup is a partial one on every device.
void ExpectInSubgroups(const std::string& statements, const std::function<Longs(Lane)>& expect) {
  constexpr int64_t kItems = 70;
  const int64_t width = ResultsOf(
      Compile("kernel void test(global long* out, int one) { *out = get_max_sub_group_size(); }"),
      1, {.items = kItems})[0];
  Longs expected;
  for (int64_t id = 0; id < kItems; ++id) {
    const int64_t first = id / width * width;
    for (const int64_t value :
         expect({width, first, std::min(width, kItems - first), id - first})) {
      expected.push_back(value);
    }
  }
  ExpectResults(R"(
    kernel void test(global long* out, int one) {
      int x = get_global_id(0) * 37 % 101 - 40;
      uint lane = get_sub_group_local_id(), size = get_sub_group_size();
      out += get_global_id(0) * )" +
                    std::to_string(expected.size() / kItems) + ";\n" + statements + "}",
                expected, {.items = kItems, .needs_kernel_abi = true});
}

TEST(SubgroupTest, QueriesReductionsAndScans) {
  ExpectInSubgroups(
      R"(
      out[0] = ((get_num_sub_groups() * 100 + get_sub_group_id()) * 100 + size) * 100 + lane;
      out[1] = sub_group_reduce_add(x);
      out[2] = sub_group_scan_inclusive_add((long)x << 32);
      out[3] = sub_group_scan_exclusive_add((float)x);
      out[4] = sub_group_reduce_min((char)x);
      out[5] = sub_group_scan_exclusive_max((long)x);
      out[6] = sub_group_reduce_max((double)x);
      out[7] = !!sub_group_all(x > -40) + 2 * !!sub_group_any(x == 60);
    )",
      [](Lane lane) -> Longs {
        const Longs all = Tabulate(lane.size, [&](int64_t i) { return lane.Value(i); });
        const int64_t count = (70 + lane.width - 1) / lane.width;
        return {
            ((count * 100 + lane.first / lane.width) * 100 + lane.size) * 100 + lane.index,
            lane.Sum(0, lane.size),
            lane.Sum(0, lane.index + 1) << 32,
            lane.Sum(0, lane.index),
            std::ranges::min(all),
            lane.index == 0 ? INT64_MIN : *std::max_element(all.begin(), all.begin() + lane.index),
            std::ranges::max(all),
            (std::ranges::min(all) > -40) + 2 * (std::ranges::max(all) == 60)};
      });
}

TEST(SubgroupTest, BroadcastsAndShuffles) {
  ExpectInSubgroups(R"(
      out[0] = sub_group_broadcast((long)x << 31, one);
      out[1] = sub_group_shuffle((short)x, size - 1 - lane);
      out[2] = sub_group_shuffle_xor((double)x, 1);
      int above = sub_group_shuffle_down(x, 1), below = sub_group_shuffle_up(x, 1);
      out[3] = (lane + 1 < size ? above : 0) * 1000 + (lane > 0 ? below : 0);
      local int cells[70];
      cells[get_local_id(0)] = x;
      sub_group_barrier(CLK_LOCAL_MEM_FENCE);
      out[4] = cells[get_local_id(0) ^ 1];
    )",
                    [](Lane lane) -> Longs {
                      const int64_t i = lane.index;
                      return {lane.Value(1) << 31, lane.Value(lane.size - 1 - i), lane.Value(i ^ 1),
                              (i + 1 < lane.size ? lane.Value(i + 1) : 0) * 1000 +
                                  (i > 0 ? lane.Value(i - 1) : 0),
                              lane.Value(i ^ 1)};
                    });
}

TEST(SubgroupTest, LanesRejoinAfterBranchesLoopsAndJumps) {
  ExpectInSubgroups(R"(
      if (lane % 3 == 0) out[0] = x;
      out[1] = sub_group_reduce_add(x);
      for (int i = 0; i < 100 * one; ++i) {
        if (i == lane) goto found;
        if (i > 2 && lane % 2) break;
        ++out[2];
      }
      out[2] = -1;
      found:
      out[3] = sub_group_reduce_add(x);
    )",
                    [](Lane lane) -> Longs {
                      const int64_t i = lane.index;
                      const int64_t sum = lane.Sum(0, lane.size);
                      return {i % 3 == 0 ? lane.Value(i) : 0, sum, i > 3 && i % 2 == 1 ? -1 : i,
                              sum};
                    });
}

TEST(SubgroupTest, OnlyActiveLanesTakePart) {
  ExpectInSubgroups(R"(
      if (lane % 2 == 1) {
        uint4 ballot = sub_group_ballot(1);
        out[0] = sub_group_non_uniform_reduce_add(x);
        out[1] = sub_group_broadcast_first(x);
        out[2] = !!sub_group_elect() + 2 * !!sub_group_non_uniform_all_equal(lane % 2);
        out[3] = sub_group_ballot_bit_count(ballot) * 100 + sub_group_ballot_exclusive_scan(ballot);
        out[4] = sub_group_ballot_find_msb(ballot) * 100 + sub_group_ballot_find_lsb(ballot);
      }
      out[5] = sub_group_clustered_reduce_add(x, 2);
    )",
                    [](Lane lane) -> Longs {
                      const int64_t pair = lane.Value(lane.index) + lane.Value(lane.index ^ 1);
                      if (lane.index % 2 == 0) return {0, 0, 0, 0, 0, pair};
                      return {lane.Sum(1, lane.size, 2), lane.Value(1),
                              lane.index == 1 ? 3 : 2,   lane.size / 2 * 100 + lane.index / 2,
                              (lane.size - 1) * 100 + 1, pair};
                    });
}

}  // namespace
}  // namespace clprintf2vk::test

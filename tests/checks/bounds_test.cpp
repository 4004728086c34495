#include <numeric>

#include "clprintf2vk/translate.h"
#include "tests/checks/checked.h"

namespace clprintf2vk::test {
namespace {

using testing::HasSubstr;
using Ints = std::vector<int32_t>;

class BoundsTest : public CheckedTest {};
INSTANTIATE_TEST_SUITE_P(, BoundsTest, Levels(), LevelName);

TEST_P(BoundsTest, NamesTheLineAndKeepsTheOutputSoFar) {
  Ints p{10, 11, 12};
  const RunOutcome outcome = Run(R"(
    kernel void k(global int* p) {
      int i = get_global_id(0);
      printf("a%d ", i);
      printf("b%d ", p[i + 1]);
    })",
                                 {ByPointer(p)}, 3);
  EXPECT_EQ(outcome.text, "a0 b11 a1 b12 a2 ");
  EXPECT_THAT(outcome.error, HasSubstr("kernel.cl:5: work-item 2,0,0 reads 4 bytes at offset 12 of "
                                       "argument 0 'p', which has 12 bytes"));
}

TEST_P(BoundsTest, NamesTheFirstBadElementOfAVector) {
  const char* source = R"(
    kernel void k(global int* from, global int* to) { vstore4(vload4(1, from), 1, to); })";
  Ints whole(8);
  Ints cut(6);
  EXPECT_THAT(Run(source, {ByPointer(cut), ByPointer(whole)}).error,
              HasSubstr("reads 4 bytes at offset 24 of argument 0"));
  EXPECT_THAT(Run(source, {ByPointer(whole), ByPointer(cut)}).error,
              HasSubstr("writes 4 bytes at offset 24 of argument 1"));
}

TEST_P(BoundsTest, SeesEveryKindOfObject) {
  const Module module = Compile(R"(
    constant int table[3] = {4, 5, 6};
    kernel void k(global int* p, local int* given, global int* none, int which, int i) {
      local int shared[5];
      int own[6];
      for (int j = 0; j < 6; j++) own[j] = p[0] + j;
      shared[0] = given[0] = 1;
      if (which == 0) printf("%d", table[i]);
      if (which == 1) { shared[i] = 2; printf("%d", shared[p[0]]); }
      if (which == 2) { own[i] = 2; printf("%d", own[p[0]]); }
      if (which == 3) printf("%d", atomic_inc(given + i));
      if (which == 4) printf("%d", none[i]);
      if (which == 5) printf("%d", (p[0] ? (int*)own : (int*)p)[i]);
    })");
  Ints p{0};
  const auto error = [&](int which, int i) {
    return TryRun(module,
                  {ByPointer(p), LocalArgument{8}, NullArgument{}, ByValue(which), ByValue(i)}, {},
                  {.check = true})
        .error;
  };
  EXPECT_THAT(error(0, 3), HasSubstr("offset 12 of program-scope variable 'table'"));
  EXPECT_THAT(error(1, -1), HasSubstr("writes 4 bytes at offset -4 of local variable"));
  EXPECT_THAT(error(2, 6), HasSubstr("offset 24 of private variable 'own', which has 24 bytes"));
  EXPECT_THAT(error(3, 2), HasSubstr("offset 8 of local argument 1 'given', which has 8 bytes"));
  EXPECT_THAT(error(4, 2), HasSubstr("offset 8 from a null pointer"));
  EXPECT_THAT(error(5, 1), HasSubstr("offset 4 of argument 0 'p'"));
  EXPECT_EQ(error(2, 5), "");
}

TEST_P(BoundsTest, KeepsTheLineOfALoadThatLeavesItsLoop) {
  Ints p(4);
  Ints q(4);
  EXPECT_THAT(Run(R"(
    kernel void k(global int* restrict p, global int* restrict q, int n) {
      int s = q[0]++;
      for (int i = 0; i < 1000; i++)
        s = s * s + p[n];
      q[1] = s;
    })",
                  {ByPointer(p), ByPointer(q), ByValue(4)})
                  .error,
              HasSubstr("kernel.cl:5: work-item 0,0,0 reads 4 bytes at offset 16 of argument 0"));
}

TEST_P(BoundsTest, DoesNotTrustArithmeticThatCanStray) {
  for (const char* index : {"i % 8", "(i & 7) - 1", "(uint)i % 9", "(i & 3) + (i & 5)",
                            "(uchar)i >> 4", "i < 0 ? 8 : 0", "(i & 4) * 2", "(i & 7) ^ 15"}) {
    const std::string source = std::string(R"(
      kernel void k(global int* p) {
        local int a[8];
        int i = p[get_local_id(0)];
        a[)") + index + "] = 1; barrier(CLK_LOCAL_MEM_FENCE); p[0] = a[p[0] & 7]; }";
    Ints p{-1, 0, 8};
    EXPECT_THAT(Run(source, {ByPointer(p)}, 3).error, HasSubstr("of local variable")) << index;
  }
}

TEST_P(BoundsTest, SeesAShortLoopRunOneLapTooFar) {
  Ints p{0};
  EXPECT_THAT(Run(R"(
    kernel void k(global int* p) {
      int a[4];
      for (int i = 0; i <= 4; i++) a[i] = i;
      p[0] = a[p[0]];
    })",
                  {ByPointer(p)})
                  .error,
              HasSubstr("kernel.cl:4: work-item 0,0,0 writes 4 bytes at offset 16"));
}

TEST_P(BoundsTest, LeavesLoopsThatWouldNotEnd) {
  for (const char* loop :
       {"for (size_t i = 0; ; i++) p[i] = 1;", "for (uint i = 3; i >= 0; i--) p[i] = 1;",
        "for (global int* q = p; *q != 7; q++) p[0]++;",
        "for (int i = 0; ; i++) if (p[i] == 9) { printf(\"x\"); if (p[0]) break; }",
        "for (int i = 0; ; i++) { barrier(CLK_GLOBAL_MEM_FENCE); p[i] = 1; }"}) {
    Ints p(4, 8);
    EXPECT_THAT(
        Run(std::string("kernel void k(global int* p) {") + loop + "}", {ByPointer(p)}).error,
        HasSubstr("of argument 0 'p', which has 16 bytes"))
        << loop;
  }
}

TEST_P(BoundsTest, AStoppedWorkItemDoesNotHangTheOthers) {
  Ints p(2);
  const RunOutcome outcome = Run(R"(
    kernel void k(global int* p) {
      local int left;
      int id = get_local_id(0);
      if (id == 0) left = 3;
      if (id == 0) p[id + 2] = 1;
      barrier(CLK_LOCAL_MEM_FENCE);
      while (left > 0) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id == 0) left--;
        barrier(CLK_LOCAL_MEM_FENCE);
      }
      printf(".");
    })",
                                 {ByPointer(p)}, 40);
  EXPECT_EQ(outcome.text, std::string(39, '.'));
  EXPECT_THAT(outcome.error, HasSubstr("work-item 0,0,0"));
}

TEST_P(BoundsTest, AStoppedWorkItemReleasesItsLock) {
  Ints p(2);
  const RunOutcome outcome = Run(R"(
    kernel void k(global int* p) {
      for (bool done = false; !done;) {
        if (atomic_cmpxchg(p, 0, 1) != 0) continue;
        p[1 + (get_global_id(0) == 0)] = 1;
        done = atomic_xchg(p, 0) != 2;
      }
      printf(".");
    })",
                                 {ByPointer(p)}, 12);
  EXPECT_EQ(outcome.text, std::string(11, '.'));
  EXPECT_THAT(outcome.error, HasSubstr("work-item 0,0,0 writes"));
}

TEST_P(BoundsTest, PointersMayLeaveTheirObjectAndComeBack) {
  Ints a{1, 2, 3};
  Ints b{4, 5, 6};
  ExpectClean(R"(
    typedef struct { global int* to; int* own; } Links;
    kernel void k(global int* a, global int* b, long far, int one) {
      global int* away = a + far;
      for (int i = 0; i < one; i++) away -= far;
      ulong mixed = (ulong)a ^ (ulong)b;
      global int* other = (global int*)(mixed ^ (ulong)(one ? a : b));
      global int* by_difference = (global int*)((ulong)a + ((ulong)b - (ulong)a) * one);
      int own[3] = {7, 8, one};
      Links links[2] = {{a - 1, own + 3}, {b - 1, own + 4}};
      global int* x = a;
      global int* y = b;
      int sum = 0;
      for (int i = 0; i < 2 + one; i++) { sum += x[i]; global int* t = x; x = y; y = t; }
      printf("%d %d %d %d %d %d %d %d", away[1], other[0], by_difference[2], links[one].to[3],
             links[one].own[-3], sum, (int)((ulong)a % 16), a + 3 > a && a != b);
    })",
              {ByPointer(a), ByPointer(b), ByValue(int64_t{1} << 45), ByValue(1)},
              "2 4 6 6 8 9 0 1");
}

TEST_P(BoundsTest, ThreeComponentsTakeNoFourth) {
  std::vector<float> p{1, 2, 3, 4, 5, 6};
  ExpectClean(R"(
    kernel void k(global float* p) {
      vstore3(vload3(0, p) + vload3(1, p), 1, p);
      printf("%v3hlg", vload3(1, p));
    })",
              {ByPointer(p)}, "5,7,9");
}

TEST_P(BoundsTest, APrecisionEndsAString) {
  const std::string text = "[%.3s|%5.*s|%%.1s %d %.0s%.12s]";
  std::vector<char> format(text.c_str(), text.c_str() + text.size() + 1);
  std::vector<char> letters{'a', 'b', 'c'};
  ExpectClean(R"(
    kernel void k(constant char* format, global char* s, int two) {
      printf("%.3s %.*s ", s, two, s + 1);
      printf(format, s, two, s + 1, 7, s + 3, "end");
    })",
              {ByPointer(format), ByPointer(letters), ByValue(2)}, "abc bc [abc|   bc|%.1s 7 end]");
}

TEST_P(BoundsTest, AnArrayOfConstantsStaysPrivate) {
  ExpectClean(R"(
    kernel void k(int i) {
      int a[4];
      a[0] = 1; a[1] = 2; a[2] = 3; a[3] = 4;
      int* p = &a[i];
      printf("%d %d %d", *p, to_private(p) != 0, to_global(p) != 0);
    })",
              {ByValue(1)}, "2 1 0");
}

TEST_P(BoundsTest, CopiesOfAGroupStayInside) {
  Ints from(13);
  std::iota(from.begin(), from.end(), 0);
  Ints to(7);
  ExpectClean(R"(
    kernel void k(global int* from, global int* to) {
      local int tile[7];
      event_t done = async_work_group_strided_copy(tile, from, 7, 2, 0);
      wait_group_events(1, &done);
      done = async_work_group_copy(to, tile, 7, 0);
      wait_group_events(1, &done);
    })",
              {ByPointer(from), ByPointer(to)}, "", 5);
  EXPECT_EQ(to, (Ints{0, 2, 4, 6, 8, 10, 12}));
}

TEST_P(BoundsTest, AKernelThatCannotFaultMakesItsStores) {
  ExpectClean(R"(
    global int totals[4] = {1, 2, 3, 4};
    kernel void k(int n) {
      totals[n & 3] += 10;
      printf("%d", totals[1]);
    })",
              {ByValue(5)}, "12");
}

TEST(CheckCostTest, AKernelThatCannotFaultGainsNoCode) {
  const Module module = OpenClModule(R"(
    kernel void k(int n) {
      local int shared[16];
      int own[40];
      #pragma nounroll
      for (int i = 0; i < 40; i++) own[i] = n * i;
      shared[get_local_id(0) % 16] = own[(uint)n % 40];
      for (int i = 0; i < n; i++) printf("%d", shared[i & 15]);
    })");
  const Translation checked = Translate(module, {.check_bounds = true, .standalone = false});
  EXPECT_THAT(checked.reflection.kernels.at(0).checked_accesses, testing::IsEmpty());
  EXPECT_EQ(checked.module.size(), Translate(module, {.standalone = false}).module.size());
}

}  // namespace
}  // namespace clprintf2vk::test

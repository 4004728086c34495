// Locks that the lanes of one subgroup contend for.

#include <gtest/gtest.h>

#include "tests/language/expect.h"

namespace clprintf2vk::test {
namespace {

/// `lock` is in out[0], which ends as it began if `body` releases it.
void ExpectLocked(const std::string& body, const Longs& expected) {
  ExpectResults(R"(
    #define FENCE mem_fence(CLK_GLOBAL_MEM_FENCE)
    #define TAKE(lock) while (atomic_cmpxchg(lock, 0, 1) != 0) {} FENCE
    #define RELEASE(lock) FENCE; atomic_xchg(lock, 0)
    kernel void test(global long* out, int one) {
      volatile global int* lock = (volatile global int*)out;
      volatile global long* data = out;
      int id = get_global_id(0);)" +
                    body + "}",
                expected, {.items = 24, .group = 12});
}

constexpr int64_t kSumOfIds = 23 * 24 / 2;

TEST(LocksTest, ReleasedInsideItsLoop) {
  ExpectLocked(R"(
    for (bool done = false; !done;) {
      if (atomic_cmpxchg(lock, 0, 1) == 0) { FENCE; data[1] += id; RELEASE(lock); done = true; }
    })",
               {0, kSumOfIds});
}

TEST(LocksTest, Tickets) {
  ExpectLocked(R"(
    int ticket = atomic_inc(lock);
    for (;;) {
      if (atomic_or(lock + 2, 0) != ticket) continue;
      FENCE; data[2] += id; FENCE;
      atomic_inc(lock + 2);
      break;
    })",
               {24, 24, kSumOfIds});
}

TEST(LocksTest, ASectionWithALoopAndTwoReleases) {
  ExpectLocked(R"(
    TAKE(lock);
    long before = data[3];
    data[3] = before + 1;
    if (id % 2 == 0) { data[1] += 1; RELEASE(lock); return; }
    for (int i = 0; i < id; i += one) data[2] += 1;
    RELEASE(lock);
    atomic_add(lock + 8, id + (before >= 24));)",
               {0, 12, 144, 24, 144});
}

TEST(LocksTest, OneUnderAnotherAndThenAgain) {
  ExpectLocked(R"(
    for (int i = 0; i < 2 * one; ++i) {
      TAKE(lock + id % 2);
      TAKE(lock + 2);
      data[2] += id;
      RELEASE(lock + 2);
      RELEASE(lock + id % 2);
    }
    TAKE(lock + 2);
    data[3] += 1;
    RELEASE(lock + 2);)",
               {0, 0, 2 * kSumOfIds, 24});
}

}  // namespace
}  // namespace clprintf2vk::test

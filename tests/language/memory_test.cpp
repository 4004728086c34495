#include <gtest/gtest.h>

#include <array>
#include <cstring>
#include <numeric>

#include "tests/language/expect.h"

namespace clprintf2vk::test {
namespace {

TEST(MemoryTest, CastsAndUnionsSeeLittleEndianBytesInEverySpace) {
  const Longs each{0x02, 0x0403, 0x08070605, 0x08070605BEEF0201, 0x3F80, 0x0807};
  Longs expected(20);
  for (int space = 0; space < 3; ++space) std::ranges::copy(each, &expected[6 * space]);
  ExpectResults(R"(
    typedef union { ulong whole; float real[2]; uchar4 quads[2]; ushort halves[4]; } Cell;
    #define PUN(space, cell, to)                             \
      (cell).whole = 0x0807060504030201;                     \
      (to)[0] = ((space uchar*)&(cell))[one];                \
      (to)[1] = (cell).halves[one];                          \
      (to)[2] = ((space uint*)&(cell))[one];                 \
      ((space ushort*)&(cell))[one] = 0xBEEF;                \
      (to)[3] = (cell).whole;                                \
      (cell).real[one - 1] = one;                            \
      (to)[4] = (cell).halves[1];                            \
      (to)[5] = as_ushort((cell).quads[one].zw);             \
      (cell).whole = 0;
    kernel void test(global long* out, int one) {
      Cell mine;
      local Cell shared;
      PUN(private, mine, out)
      PUN(local, shared, out + 6)
      PUN(global, *(global Cell*)(out + 19), out + 12)
    })",
                expected);
}

TEST(MemoryTest, PackedAndPaddedStructsHaveTheHostsLayout) {
  struct [[gnu::packed]] Packed {
    int8_t a;
    int64_t b;
    int16_t c;
    float d;
  };
  struct Padded {
    int8_t a;
    alignas(16) int32_t three[4];
    int16_t c;
    double d;
  };
  std::array<Packed, 2> packed{{{1, 2, 3, 4}, {-5, -6'000'000'000, -7, 8.0F}}};
  std::array<Padded, 2> padded{{{}, {9, {10, 11, 12}, -13, 14.0}}};
  ExpectResults(R"(
    typedef struct __attribute__((packed)) { char a; long b; short c; float d; } Packed;
    typedef struct { char a; int3 three; short c; double d; } Padded;
    kernel void test(global long* out, int one, global Packed* packed, constant Padded* padded) {
      local Packed shared[3];
      Packed mine[2];
      shared[one] = packed[one];
      shared[one].b -= one;
      mine[one] = shared[1];
      mine[one].c *= 2;
      packed[0] = mine[1];
      Padded copy = padded[one];
      out[0] = packed[one - 1].b;
      out[1] = mine[one].a + mine[one].c + (int)mine[one].d;
      out[2] = copy.a + copy.three.z * 100 + copy.c * 10000 + (long)copy.d * 1000000;
    })",
                {-6'000'000'001, -5 - 14 + 8, 9 + 1200 - 130'000 + 14'000'000},
                {.arguments = {ByPointer(packed), ByPointer(padded)}, .needs_kernel_abi = true});
  EXPECT_EQ(+packed[0].c, -14);
  EXPECT_EQ(+packed[0].d, 8.0F);
}

TEST(MemoryTest, NeighboursStoreBytesOfOneWordAtOnce) {
  std::vector<uint8_t> bytes(64);
  ExpectResults(R"(
    kernel void test(global long* out, int one, global uchar* bytes) {
      local uint words[16];
      size_t id = get_local_id(0);
      ((local uchar*)words)[id] = id * 3;
      bytes[id] = id + 100;
      barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
      out[id] = (uchar)(words[(63 - id) / 4] >> 8 * ((63 - id) % 4)) * 1000 + bytes[id ^ 33];
    })",
                Tabulate(64, [](int64_t id) { return (63 - id) * 3000 + (id ^ 33) + 100; }),
                {.items = 64, .arguments = {ByPointer(bytes)}});
}

TEST(MemoryTest, CopiesAndFillsOfAnySize) {
  std::vector<uint8_t> bytes(300);
  std::iota(bytes.begin(), bytes.end(), 0);
  ExpectResults(R"(
    typedef struct { uchar bytes[300]; } Block;
    kernel void test(global long* out, int one, global Block* in) {
      int id = get_global_id(0);
      Block first = *in, second;
      __builtin_memset(second.bytes, 7, 300);
      __builtin_memcpy(second.bytes + id, first.bytes + 2 * id + one, 5 * id);
      int zeros[100] = {0};
      zeros[id] = one;
      for (int i = 0; i < 100; ++i) out[id] += second.bytes[i] + zeros[i] * i;
    })",
                Tabulate(12,
                         [](int64_t id) {
                           int64_t sum = 7 * (100 - 5 * id) + id;
                           for (int64_t i = 0; i < 5 * id; ++i) sum += 2 * id + 1 + i;
                           return sum;
                         }),
                {.items = 12, .arguments = {ByPointer(bytes)}});
}

TEST(MemoryTest, CopiesMayOverlapInEitherDirection) {
  const Module module = KernelModule({.declarations = R"(
      %char = OpTypeInt 8 0
      %p_char = OpTypePointer CrossWorkgroup %char
      %short_size = OpConstant %uint 13
      %long_size = OpConstant %uint 301)",
                                      .body = R"(
      %bytes = OpBitcast %p_char %out
      %later = OpPtrAccessChain %p_char %bytes %u3
      %some_size = OpIMul %uint %one %long_size
      OpCopyMemorySized %later %bytes %short_size
      OpCopyMemorySized %later %bytes %long_size
      OpCopyMemorySized %later %bytes %some_size
      OpCopyMemorySized %bytes %later %some_size)"});
  std::vector<uint8_t> actual(400);
  std::iota(actual.begin(), actual.end(), 0);
  std::vector<uint8_t> expected = actual;
  for (const size_t size : {13, 301, 301}) std::memmove(&expected[3], &expected[0], size);
  std::memmove(&expected[0], &expected[3], 301);
  RunForText(module, {ByPointer(actual), ByValue(1)});
  EXPECT_EQ(actual, expected);
}

TEST(MemoryTest, PointerArithmeticAndComparison) {
  ExpectResults(R"(
    kernel void test(global long* out, int one, global int* nothing) {
      short mine[8] = {0, 1, 2, 3, 4, 5, 6, 7};
      local float4 shared[5];
      private short* end = mine + 8 * one;
      out[0] = end - (mine + 2);
      out[1] = end[-3 * one];
      out[2] = shared + 4 * one - &shared[one];
      out[3] = (mine + one < end) + 2 * (out + one > out) + 4 * (shared + one == &shared[1]);
      out[4] = *(private short*)((uintptr_t)mine + 6 * one);
      out[5] = (nothing == 0) + 2 * (out != 0) + 4 * (shared + one - 1 != 0);
      out[6] = (uintptr_t)(shared + one) % 16 + (uintptr_t)out % 128;
      for (private short* p = end; p-- != mine;) out[7] = out[7] * 10 + *p;
      private char* bytes = (private char*)mine;
      out[8] = *(private short*)(((uintptr_t)(bytes + 5 * one) + 1) & ~(uintptr_t)1);
    })",
                {6, 5, 3, 7, 3, 7, 0, 76543210, 3}, {.arguments = {NullArgument{}}});
}

TEST(MemoryTest, PointersStoredInEverySpace) {
  ExpectResults(R"(
    typedef struct Node { struct Node* next; int value; } Node;
    global Node last = {0, 4};
    kernel void test(global long* out, int one) {
      Node mine[2];
      local Node shared;
      global Node* in_buffer = (global Node*)(out + 2);
      mine[one] = (Node){&shared, 1};
      shared = (Node){in_buffer, 2};
      *in_buffer = (Node){&mine[1 - one], 3};
      mine[1 - one] = (Node){&last, 9};
      long digits = 0;
      for (Node* node = &mine[1]; node; node = node->next) digits = digits * 10 + node->value;
      out[0] = digits;
      int a = 5, b = 6;
      private int* table[2] = {&a, &b};
      private int* private* entry = &table[one];
      **entry *= 10;
      out[1] = a + b;
      out[2] = out[3] = 0;
    })",
                {12394, 65, 0, 0}, {.needs_kernel_abi = true});
}

TEST(MemoryTest, GenericPointersKnowTheirSpace) {
  ExpectResults(R"(
    __attribute__((noinline)) static long visit(long* p) {
      *p += 5;
      return (to_private(p) != 0) + 2 * (to_local(p) != 0) + 4 * (to_global(p) != 0) +
             8 * ((get_fence(p) & CLK_LOCAL_MEM_FENCE) != 0 && to_local(p));
    }
    kernel void test(global long* out, int one) {
      int id = get_global_id(0);
      local long shared[6];
      long mine = 100;
      shared[id] = 200;
      out[id] = 300;
      long* p = id % 3 == 0 ? (long*)&mine : id % 3 == 1 ? (long*)&shared[id] : (long*)&out[id];
      long space = visit(p);
      out[id] = *p * 100 + space + (mine + shared[id] + out[id] != 605);
    })",
                {10501, 20510, 30504, 10501, 20510, 30504}, {.items = 6, .needs_kernel_abi = true});
}

TEST(MemoryTest, ProgramScopeInitializersHoldPointers) {
  ExpectResults(R"(
    constant int primes[] = {2, 3, 5, 7};
    constant int* constant middles[] = {primes + 1, &primes[2], 0};
    constant char* constant names[] = {"zero", "one"};
    global int counters[3] = {10, 20, 30};
    global int* global favourite = &counters[1];
    typedef struct Link { char tag; global struct Link* next; } Link;
    global Link tail[2] = {{'x', 0}, {'a', 0}};
    global Link links[2] = {{'b', 0}, {'c', tail + 1}};
    global short blank[1000];
    static int next_ticket(void) {
      static global int ticket = 40;
      return ++ticket;
    }
    kernel void test(global long* out, int one) {
      constant uchar3 inside[] = {{1, 2, 3}, {4, 5, 6}};
      out[0] = middles[one][one] * 10 + (middles[2 * one] == 0);
      out[1] = names[one][2 * one];
      *favourite += one;
      favourite += one;
      out[2] = counters[1] * 100 + *favourite;
      out[3] = links[one].next->tag;
      blank[999 * one] += 3;
      out[4] = blank[999] + blank[one];
      next_ticket();
      out[5] = next_ticket();
      out[6] = inside[one].z;
    })",
                {71, 'e', 2130, 'a', 3, 42, 6});
}

TEST(MemoryTest, ScalarAndVectorArgumentsOfEveryWidth) {
  const std::array<int8_t, 4> three{1, -2, 3};
  std::array<int64_t, 16> sixteen{};
  std::iota(sixteen.begin(), sixteen.end(), 100);
  ExpectResults(R"(
    kernel void test(global long* out, int one, char a, ulong b, short c, char3 d, long16 e,
                     half f, double g, uchar h) {
      out[0] = a; out[1] = b; out[2] = c; out[3] = d.y * d.z; out[4] = e.sf + e[one];
      out[5] = f * 4; out[6] = g * 2; out[7] = h;
    })",
                {-3, int64_t{1} << 40, -300, -6, 216, 6, -5, 200},
                {.arguments = {ByValue(int8_t{-3}), ByValue(int64_t{1} << 40),
                               ByValue(int16_t{-300}), ByValue(three), ByValue(sixteen),
                               ByValue(uint16_t{0x3E00}), ByValue(-2.5), ByValue(uint8_t{200})}});
}

TEST(MemoryTest, ByValueStructHoldsPointersAndIsEachWorkItemsOwn) {
  struct Views {
    int8_t scale;
    uint64_t pointers[2];
  };
  std::vector<int32_t> first{1, 2, 3, 4};
  std::vector<int32_t> second{50, 60, 70, 80};
  auto views = std::get<ValueArgument>(ByValue(Views{.scale = 3}));
  views.pointers = {{8, {std::as_writable_bytes(std::span(first))}},
                    {16, {std::as_writable_bytes(std::span(second))}}};
  ExpectResults(R"(
    // Clang 15 takes no pointer in a kernel's struct, but passes its bits on.
    typedef struct { char scale; ulong addresses[2]; } Views;
    __attribute__((noinline)) static int spoil(Views copy) { return copy.scale = 0; }
    kernel void test(global long* out, int one, Views views) {
      int id = get_global_id(0);
      views.scale += id;
      barrier(CLK_LOCAL_MEM_FENCE);
      out[id] = spoil(views);
      out[id] += views.scale * ((global int*)views.addresses[id % 2])[id];
    })",
                {3 * 1, 4 * 60, 5 * 3, 6 * 80},
                {.items = 4, .arguments = {views}, .needs_64_bits = true});
}

TEST(MemoryTest, LargeByValueStructIsIndexedAtRunTime) {
  std::array<int16_t, 500> table{};
  std::iota(table.begin(), table.end(), -250);
  ExpectResults(R"(
    typedef struct { short entries[500]; } Table;
    kernel void test(global long* out, int one, Table table, int after) {
      int id = get_global_id(0);
      out[id] = table.entries[id * 166] + after;
    })",
                {750, 916, 1082, 1248}, {.items = 4, .arguments = {ByValue(table), ByValue(1000)}});
}

TEST(MemoryTest, LocalArgumentsAndStaticArraysDoNotOverlap) {
  ExpectResults(R"(
    kernel void test(global long* out, int one, local char* a, local long2* b, local short* c) {
      local int fixed[5];
      int id = get_local_id(0), group = get_group_id(0);
      a[id] = id;
      b[id] = (long2)(-1, 10 * id + group);
      c[id] = 100 * id;
      fixed[id] = 1000 * id;
      barrier(CLK_LOCAL_MEM_FENCE);
      local char* either = id % 2 ? a + 4 : (local char*)(c + 1);
      out[get_global_id(0)] = a[4 - id] + b[4 - id].y + c[4 - id] + fixed[4 - id] + *either * 10000;
    })",
                Tabulate(10,
                         [](int64_t i) {
                           return (4 - i % 5) * 1111 + i / 5 + (i % 5 % 2 != 0 ? 4 : 100) * 10000;
                         }),
                {.items = 10,
                 .group = 5,
                 .arguments = {LocalArgument{5}, LocalArgument{80}, LocalArgument{10}}});
}

TEST(MemoryTest, AsyncCopiesGatherAndScatter) {
  std::vector<uint8_t> in(256);
  std::iota(in.begin(), in.end(), 0);
  Longs expected(40);
  for (int64_t i = 0; i < 20; ++i) expected[2 * i] = (4 * (3 * i) + 2) * 1000 + (i + 7);
  ExpectResults(R"(
    kernel void test(global long* out, int one, global uchar* in) {
      local uchar3 triples[20];
      local uchar bytes[20];
      local long results[20];
      prefetch(in, 256);
      event_t events[2];
      events[0] = async_work_group_strided_copy(triples, (global uchar3*)in, 20, 3 * one, 0);
      events[1] = async_work_group_copy(bytes, in + 7, 10, 0);
      async_work_group_copy(bytes + 10, in + 17, 10, events[1]);
      wait_group_events(2, events);
      for (int i = get_local_id(0); i < 20; i += 12) results[i] = triples[i].z * 1000 + bytes[i];
      barrier(CLK_LOCAL_MEM_FENCE);
      event_t stored = async_work_group_strided_copy(out, results, 20, 2, 0);
      wait_group_events(1, &stored);
    })",
                expected, {.items = 12, .arguments = {ByPointer(in)}});
}

TEST(MemoryTest, VolatileAndBoolVariablesAndABarrierInACall) {
  ExpectResults(R"(
    static long reversed(local long* cells, long x) {
      cells[get_local_id(0)] = x;
      barrier(CLK_LOCAL_MEM_FENCE);
      return cells[2 - get_local_id(0)];
    }
    kernel void test(global long* out, int one) {
      local long cells[3];
      volatile int kept = 7 * one;
      bool flags[3] = {true, one > 1, one};
      out[get_local_id(0)] = reversed(cells, get_local_id(0) * kept + flags[get_local_id(0)]);
    })",
                {15, 7, 1}, {.items = 3});
}

// lavapipe 26.2 carries out a load whose address is uniform even when no lane is active.
TEST(MemoryTest, ALoadThatIsNotReachedIsNotMade) {
  for (const char* body :
       {"if (!none) return; out[get_global_id(0)] = *none;",
        "for (int i = 1; i < one; ++i) out[0] += none[i];",
        "for (int i = 0; get_global_id(0) + i + 1 < one; ++i) out[0] += *none;"}) {
    ExpectResults(std::string("kernel void test(global long* out, int one, global long* none) {") +
                      body + "}",
                  Longs(8, 0), {.items = 8, .arguments = {NullArgument{}}});
  }
}

}  // namespace
}  // namespace clprintf2vk::test

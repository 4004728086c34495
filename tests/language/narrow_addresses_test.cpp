// 32-bit modules. ExpectResults runs the rest of the language at that width too.

#include <gmock/gmock.h>

#include "tests/language/expect.h"

namespace clprintf2vk::test {
namespace {

using testing::HasSubstr;

void ExpectAt32Bits(const std::string& source, const Longs& expected, const Trial& trial = {}) {
  for (const char* level : {"0", "2"}) {
    const Module module = Compile(source, level, 32);
    for (const bool check : {false, true}) {
      EXPECT_EQ(ResultsOf(module, expected.size(), trial, {.check = check}), expected)
          << "-O" << level << (check ? ", checked" : "");
    }
  }
}

TEST(NarrowAddressesTest, PointersTakeFourBytesOfAStruct) {
  ExpectAt32Bits(R"(
    typedef struct { char tag; global long* p; int after; } Node;
    kernel void test(global long* out, int one) {
      Node nodes[3];
      for (int i = 0; i < 3; ++i) nodes[i * one] = (Node){i, out + i, 70 + i};
      *nodes[one].p = ((int*)nodes)[3 * one + 2];
      out[0] = sizeof(Node) * 100 + sizeof(size_t);
      out[2] = ((uint*)nodes)[6 * one + 1] - (uint)out;
      out[3] = get_global_id(0) - one;
    })",
                 {1204, 71, 16, 0xFFFFFFFF});
}

TEST(NarrowAddressesTest, AGenericPointerComesBackFromItsAddress) {
  ExpectAt32Bits(R"(
    global long program[2] = {5, 6};
    kernel void test(global long* out, int one) {
      local long shared[2];
      long own[2] = {one, 2};
      shared[1] = 4;
      out[1] = 8;
      volatile uint addresses[] = {(uint)(long*)own, (uint)(long*)shared, (uint)(long*)program,
                                   (uint)(long*)out};
      for (int i = 0; i < 4; ++i) {
        long* end = (long*)(addresses[i] + 16);
        out[2 + i] = end[-one] + (to_local(end) ? 100 : 0) + (to_global(end) ? 200 : 0);
      }
    })",
                 {0, 8, 2, 104, 206, 208});
}

TEST(NarrowAddressesTest, NumbersAndNullSurviveAsPointers) {
  ExpectAt32Bits(R"(
    kernel void test(global long* out, int one, global char* none) {
      global char* volatile slots[] = {(global char*)-1, (global char*)7, none,
                                       (global char*)0x76543210};
      for (int i = 0; i < 4; ++i) out[i] = (uint)(slots[i] + (i != 2 ? one : 0));
      out[4] = slots[2] == 0;
    })",
                 {0, 8, 0, 0x76543211, 1}, {.arguments = {NullArgument{}}});
}

TEST(NarrowAddressesTest, OffsetsWrap) {
  ExpectAt32Bits(R"(
    kernel void test(global long* out, int one) {
      global long* p = out + 3;
      p[-(size_t)one] = 9;
      vstore2((long2)(4, 5), -(size_t)one, p - 1);
    })",
                 {4, 5, 9, 0});
}

TEST(NarrowAddressesTest, InitializersHoldAddresses) {
  ExpectAt32Bits(R"(
    global int first[2] = {1, 2}, second[2] = {3, 4};
    global int* global ends[] = {first + 2, second + 2, 0};
    constant char* constant names[] = {"ab", "cd"};
    kernel void test(global long* out, int one) {
      out[0] = ends[one - 1][-1];
      out[1] = ends[one][-2];
      out[2] = ends[one - 1] - first;
      out[3] = ends[one + 1] == 0;
      out[4] = names[one][1] + 1000 * names[0][1];
    })",
                 {2, 3, 2, 1, 'd' + 1000 * 'b'});
}

TEST(NarrowAddressesTest, AStructArgumentHoldsPointers) {
  std::vector<int32_t> a{10, 20};
  std::vector<int32_t> b{30};
  ValueArgument pair = std::get<ValueArgument>(ByValue(std::array<int32_t, 3>{0, 7, 0}));
  pair.pointers = {{0, std::get<BufferArgument>(ByPointer(a))},
                   {8, std::get<BufferArgument>(ByPointer(b))}};
  ExpectAt32Bits(R"(
    // Clang 15 takes no pointer in a kernel's struct, but passes its bits on.
    typedef struct { uint a; int between; uint b; } Pair;
    kernel void test(global long* out, int one, Pair pair) {
      out[0] = ((global int*)pair.a)[one] + pair.between + *(global int*)pair.b;
    })",
                 {57}, {.arguments = {pair}});
}

TEST(NarrowAddressesTest, PrintsAPointerAsItsAddress) {
  std::vector<int32_t> data(4);
  const Module module = Compile(R"(
    constant char* constant names[] = {"zero", "one"};
    kernel void test(global int* p, int one) {
      printf("%p\n0x%x\n%s %u\n", p + 1, (uint)p + 4, names[one], get_global_id(0) - 1);
    })",
                                "2", 32);
  const std::vector<std::string> lines = Lines(RunForText(module, {ByPointer(data), ByValue(1)}));
  ASSERT_EQ(lines.size(), 3);
  EXPECT_EQ(lines[0], lines[1]);
  EXPECT_EQ(lines[2], "one 4294967295");
}

TEST(NarrowAddressesTest, ChecksAnAccessThroughAStoredPointer) {
  std::vector<int32_t> data(4);
  const Module module = Compile(R"(
    kernel void test(global int* data) { global int* volatile p = data + 4; *p = 1; })",
                                "2", 32);
  EXPECT_THAT(TryRun(module, {ByPointer(data)}, {}, {.check = true}).error, HasSubstr("'data'"));
}

TEST(NarrowAddressesTest, RefusesIdsThatDoNotFit) {
  const Module module = Compile("kernel void test() {}", "2", 32);
  EXPECT_THAT(TryRun(module, {}, {.global = {2}, .offset = {0xFFFFFFFF}}).error,
              HasSubstr("size_t"));
}

}  // namespace
}  // namespace clprintf2vk::test

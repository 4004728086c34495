// Constants at program scope that are indexed at run time, which one driver reads in its own way.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <bit>
#include <cstring>

#include "tests/drivers/targets.h"
#include "tests/support/kernels.h"
#include "tests/support/programs.h"

namespace clprintf2vk::test {
namespace {

constexpr uint32_t kItems = 21;

template <typename T>
std::vector<T> Scrambled(size_t count, uint64_t mask = ~uint64_t{0}) {
  std::vector<T> values;
  for (uint64_t i = 1; i <= count; ++i)
    values.push_back(static_cast<T>((i * 0x9E3779B97F4A7C15 ^ i * i << 7) & mask));
  return values;
}

template <typename T>
std::string Table(std::string_view declaration, const std::vector<T>& values) {
  return fmt::format("constant {}[] = {{{}ul}};\n", declaration, fmt::join(values, "ul, "));
}

/// Expects `out[id] = expression` to give `expected(id)`, with and without checks.
void ExpectLookups(const std::string& tables, std::string_view expression,
                   const std::function<uint64_t(uint32_t)>& expected) {
  const Module module = OpenClModule(fmt::format(
      "{} kernel void k(global ulong* out) {{ uint id = get_global_id(0); out[id] = {}; }}", tables,
      expression));
  std::vector<uint64_t> wanted(kItems);
  for (uint32_t id = 0; id < kItems; ++id) wanted[id] = expected(id);
  for (const bool check : {false, true}) {
    std::vector<uint64_t> out(kItems);
    RunForText(module, {ByPointer(out)}, {.global = {kItems}}, {.check = check});
    EXPECT_EQ(out, wanted) << expression << (check ? ", checked" : "");
  }
}

TEST(TablesTest, EveryWidthAndAlignment) {
  const auto bytes = Scrambled<uint8_t>(61);
  const auto shorts = Scrambled<uint16_t>(23);
  const auto words = Scrambled<uint32_t>(25);
  const auto longs = Scrambled<uint64_t>(kItems);
  const std::string tables = Table("uchar bytes", bytes) + Table("ushort shorts", shorts) +
                             Table("uint words", words) + Table("ulong longs", longs) +
                             "typedef struct __attribute__((packed)) { ulong value; } Odd;";
  ExpectLookups(tables, "(ulong)bytes[60 - id] + shorts[id + 2] + words[24 - id] + longs[id]",
                [&](uint32_t id) {
                  return uint64_t{bytes[60 - id]} + shorts[id + 2] + words[24 - id] + longs[id];
                });
  ExpectLookups(tables, "((constant Odd*)(bytes + id))->value ^ as_ulong(vload2(0, words + id))",
                [&](uint32_t id) {
                  uint64_t odd = 0;
                  std::memcpy(&odd, &bytes[id], sizeof(odd));
                  return odd ^ (uint64_t{words[id + 1]} << 32 | words[id]);
                });
}

TEST(TablesTest, OneTableIndexesAnother) {
  const auto small = Scrambled<uint32_t>(kItems, 63);
  const auto narrow = Scrambled<uint16_t>(64, 0x17F);
  const auto last = Scrambled<uint64_t>(0x180);
  ExpectLookups(
      Table("uint small", small) + Table("ushort narrow", narrow) + Table("ulong last", last),
      "last[narrow[small[id]]]", [&](uint32_t id) { return last[narrow[small[id]]]; });
}

TEST(TablesTest, ATableOfPointers) {
  ExpectLookups(
      "constant uint even[] = {2, 4, 6}, odd[] = {1, 3, 5};"
      "constant uint* constant both[] = {even, odd};",
      "both[id % 2][id % 3]", [](uint32_t id) { return id % 3 * 2 + 2 - id % 2; });
}

TEST(TablesTest, APointerThatIsOneOfSeveral) {
  const std::string tables = R"(
      constant uint even[] = {2, 4, 6}, odd[] = {1, 3, 5};
      __attribute__((noinline)) constant uint* Pick(uint id, constant uint* p, constant uint* q) {
        for (uint i = id; i != 0; i /= 2) { constant uint* t = p; p = q; q = t; }
        return p;
      })";
  ExpectLookups(tables, "Pick(id, even, odd)[id % 3]",
                [](uint32_t id) { return id % 3 * 2 + 2 - std::bit_width(id) % 2; });
}

TEST(TablesTest, APointerThatIsOneTableOrNull) {
  const Module module = OpenClModule(R"(
      constant uint values[] = {5, 6, 7, 8};
      kernel void k(global uint* out, uint without, uint more) {
        uint id = get_global_id(0);
        constant uint* p = 0;
        if (id != without) p = values;
        out[id] = p[id] * 10 + p[3 - id + more];
      })",
                                     {.optimization = "0"});
  const Target target = TargetWith({"lane-loops"});
  EXPECT_TRUE(Translate(module, {.target = target}).reflection.kernels[0].table_words);

  std::vector<uint32_t> out(4);
  const auto error_of = [&](uint32_t without, uint32_t more) {
    return TryRun(module, {ByPointer(out), ByValue(without), ByValue(more)}, {.global = {4}},
                  {.check = true})
        .error;
  };
  EXPECT_EQ(error_of(4, 0), "");
  EXPECT_THAT(out, testing::ElementsAre(58, 67, 76, 85));
  EXPECT_THAT(error_of(2, 0), testing::ContainsRegex("work-item 2,0,0 reads .*null"));
  EXPECT_THAT(error_of(4, 1),
              testing::ContainsRegex("work-item 0,0,0 reads .* offset 16 .*values"));
}

/// So many that lavapipe 26.2 reads them as 22.3 does, on a processor without gathers.
TEST(TablesTest, HundredsOfLoadsFollowOneAnother) {
  constexpr uint32_t kSteps = 720;
  const std::vector<uint32_t> table = Scrambled<uint32_t>(256);
  std::string source = Table("uint table", table) +
                       "kernel void k(global uint* out) { uint id = get_global_id(0), n = id;";
  for (uint32_t step = 0; step < kSteps; ++step) source += "n = table[n % 256] ^ n >> 3;";
  const Module module = OpenClModule(source + "if (id != 2) out[id] = n; }");
  const Target target = TargetWith({"branching-gathers"});
  EXPECT_TRUE(Translate(module, {.target = target}).reflection.kernels[0].table_words);

  std::vector<uint32_t> expected(kItems);
  for (uint32_t id = 0; id < kItems; ++id) {
    uint32_t n = id;
    for (uint32_t step = 0; step < kSteps; ++step) n = table[n % 256] ^ n >> 3;
    if (id != 2) expected[id] = n;
  }
  std::vector<uint32_t> out(kItems);
  RunForText(module, {ByPointer(out)}, {.global = {kItems}}, {.check = true});
  EXPECT_EQ(out, expected);
}

TEST(TablesTest, ACudaProgramOverwritesAConstant) {
  const TempFolder folder;
  const ProgramResult result = RunProgram({BuiltProgram("vk-run"), folder.Write("k.cu", R"(
      __constant__ const int table[2] = {0, 1};
      __global__ void k(int i) { printf("%d", table[i]); }
      int main() {
        const int values[2] = {5, -300};
        cudaMemcpyToSymbol(table, values, sizeof values);
        k<<<1, 1>>>(1);
        return cudaDeviceSynchronize();
      })")});
  EXPECT_EQ(result.errors, "");
  EXPECT_EQ(result.output, "-300");
}

TEST(TablesTest, LargeTables) {
  const auto first = Scrambled<uint64_t>(5000);
  const auto second = Scrambled<uint64_t>(5001, 0xFFFF'FFFF'FFFF);
  ExpectLookups(Table("ulong first", first) + Table("ulong second", second),
                "first[4999 - id * 7] - second[5000 - id * 9]",
                [&](uint32_t id) { return first[4999 - id * 7] - second[5000 - id * 9]; });
}

TEST(TablesTest, AnOverrunIsReported) {
  const Module module = OpenClModule(R"(
      constant uint places[] = {1, 0, 4, 2}, values[] = {5, 6, 7, 8};
      kernel void k(global uint* out, uint more) {
        out[get_global_id(0)] = values[places[get_global_id(0) + more]];
      })");
  const auto error_of = [&](uint64_t items, uint32_t more) {
    std::vector<uint32_t> out(items);
    return TryRun(module, {ByPointer(out), ByValue(more)}, {.global = {items}}, {.check = true})
        .error;
  };
  EXPECT_EQ(error_of(2, 0), "");
  EXPECT_THAT(error_of(4, 0),
              testing::ContainsRegex("work-item 2,0,0 reads .* offset 16 .*values"));
  EXPECT_THAT(error_of(2, 3),
              testing::ContainsRegex("work-item 1,0,0 reads .* offset 16 .*places"));
}

}  // namespace
}  // namespace clprintf2vk::test

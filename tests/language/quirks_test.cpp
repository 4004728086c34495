// Each workaround for integers, loops and groups gives the right result, and has a switch.

#include <gmock/gmock.h>

#include <algorithm>

#include "tests/language/expect.h"

namespace clprintf2vk::test {
namespace {

struct QuirkCase {
  std::string quirk;
  /// Sets `out[id]`. `cells` holds 10 * i + 1, and `wide` is a 64-bit number that grows with `id`.
  std::string statements;
  std::function<int64_t(int64_t id)> expected;
};

void PrintTo(const QuirkCase& given, std::ostream* out) { *out << given.quirk; }

constexpr int64_t kItems = 70;
constexpr uint64_t kStep = 0x0312'3456'789A'BCDF;

class QuirkTest : public testing::TestWithParam<QuirkCase> {
 protected:
  static Module Kernel() {
    return Compile(
        "kernel void test(global long* out, int one, global int* cells) {\n"
        "int id = get_global_id(0);\nulong wide = id * " +
            std::to_string(kStep) + "ul * one;\n" + GetParam().statements + "}",
        "0");
  }

  static Module TranslatedWith(uint64_t quirks) {
    return Translate(Kernel(), {.target = {.quirks = quirks}}).module;
  }
};

TEST_P(QuirkTest, TheResultIsRightForThisDeviceAndInPortableForm) {
  std::vector<int32_t> cells(kItems);
  for (int i = 0; i < kItems; ++i) cells[i] = 10 * i + 1;
  const Trial trial{.items = kItems, .arguments = {ByPointer(cells)}};
  const Longs expected = Tabulate(kItems, GetParam().expected);
  EXPECT_EQ(ResultsOf(Kernel(), kItems, trial), expected);
  EXPECT_EQ(ResultsOf(Translate(Kernel()).module, kItems, trial), expected) << "portable";
}

TEST_P(QuirkTest, ItsBitAloneSwitchesIt) {
  const uint64_t bit = Target::Bit(*QuirkNamed(GetParam().quirk));
  EXPECT_NE(TranslatedWith(bit), TranslatedWith(0));
  EXPECT_NE(TranslatedWith(~bit), TranslatedWith(~uint64_t{0}));
}

const QuirkCase kCases[] = {
    {"lost-loop-values",
     "int found; do found = *cells++; while (found <= 10 * id); out[id] = found;",
     [](int64_t id) { return 10 * id + 1; }},
    {"shared-counters",
     "cells[id] = 0; barrier(CLK_GLOBAL_MEM_FENCE); volatile global int* sum = cells + (id & 4);"
     "for (int lap = 0; lap < 3 * one; ++lap) {"
     "  int old; do old = *sum; while (atomic_cmpxchg(sum, old, old + 1) != old); }"
     "barrier(CLK_GLOBAL_MEM_FENCE); out[id] = cells[0] + cells[4];",
     [](int64_t) { return 3 * kItems; }},
    {"wide-compares", "out[id] = wide > 1ul << 62 ? wide - (1ul << 62) : 0;",
     [](int64_t id) { return std::max(id * kStep, uint64_t{1} << 62) - (uint64_t{1} << 62); }},
    {"wide-shifts", "out[id] = ((long)(int)wide << 31) + (wide >> 40 & 1);",
     [](int64_t id) {
       return (int64_t{static_cast<int32_t>(id * kStep)} << 31) +
              static_cast<int64_t>(id * kStep >> 40 & 1);
     }},
    {"sign-extensions", "long x = cells[id] - 300; out[id] = x < 0x80000000L ? x : 7;",
     [](int64_t id) { return 10 * id - 299; }},
    {"subgroup-count",
     "out[id] = get_num_sub_groups() - work_group_reduce_max(get_sub_group_id());",
     [](int64_t) { return 1; }},
    {"stray-shuffles", "int above = sub_group_shuffle_down(id, 1); out[id] = id % 2 ? id : above;",
     [](int64_t id) { return id | 1; }},
    {"empty-barriers",
     "local int count; if (id == 0) count = 0; barrier(CLK_LOCAL_MEM_FENCE);"
     "atomic_inc(&count); barrier(0); out[id] = atomic_or(&count, 0);",
     [](int64_t) { return kItems; }},
};

INSTANTIATE_TEST_SUITE_P(Each, QuirkTest, testing::ValuesIn(kCases), [](const auto& named) {
  std::string name = named.param.quirk;
  std::ranges::replace(name, '-', '_');
  return name;
});

TEST(QuirksOfTest, NvidiaKeepsItsWorkaroundsAndPaysForNoOthers) {
  Target target;
  target.quirks = QuirksOf({.vendor_id = 0x10DE, .driver_id = 4, .driver_info = "580.65"});
  for (const QuirkCase& each : kCases) {
    const bool applies = each.quirk.starts_with("wide-") || each.quirk == "shared-counters";
    EXPECT_EQ(target.Has(*QuirkNamed(each.quirk)), applies) << each.quirk;
  }
}

}  // namespace
}  // namespace clprintf2vk::test

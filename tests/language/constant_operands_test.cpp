// Drivers have special cases for 64-bit arithmetic on a widened value and a constant, and have
// got some of them wrong.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "tests/language/expect.h"

namespace clprintf2vk::test {
namespace {

struct Operation {
  const char* source;  ///< Of `x` and `k`, which are ulong.
  uint64_t (*on_host)(uint64_t x, uint64_t k);
  bool shifts = false;
};

constexpr int64_t Signed(uint64_t value) { return static_cast<int64_t>(value); }

constexpr Operation kOperations[] = {
    {"x << k", [](uint64_t x, uint64_t k) { return x << k; }, true},
    {"x >> k", [](uint64_t x, uint64_t k) { return x >> k; }, true},
    {"(long)x >> k", [](uint64_t x, uint64_t k) -> uint64_t { return Signed(x) >> k; }, true},
    {"x >> k & 1 ? 7 : 2",
     [](uint64_t x, uint64_t k) -> uint64_t { return (x >> k & 1) != 0 ? 7 : 2; }, true},
    {"x * k", [](uint64_t x, uint64_t k) { return x * k; }},
    {"x / k", [](uint64_t x, uint64_t k) { return x / k; }},
    {"x % k", [](uint64_t x, uint64_t k) { return x % k; }},
    {"(long)x / (long)k", [](uint64_t x, uint64_t k) -> uint64_t { return Signed(x) / Signed(k); }},
    {"(long)x % (long)k", [](uint64_t x, uint64_t k) -> uint64_t { return Signed(x) % Signed(k); }},
    {"x > k ? x - k : 0", [](uint64_t x, uint64_t k) { return x > k ? x - k : 0; }},
    {"max(x, k) - k", [](uint64_t x, uint64_t k) { return std::max(x, k) - k; }},
    {"k - min(x, k)", [](uint64_t x, uint64_t k) { return k - std::min(x, k); }},
    {"sub_sat(x, k)", [](uint64_t x, uint64_t k) { return x > k ? x - k : 0; }},
    {"add_sat(x, k)", [](uint64_t x, uint64_t k) { return x + std::min(k, ~x); }},
    {"(long)x > (long)k ? x - k : 0",
     [](uint64_t x, uint64_t k) { return Signed(x) > Signed(k) ? x - k : 0; }},
    {"(uint)x > (uint)k ? (uint)(x - k) : 0",
     [](uint64_t x, uint64_t k) -> uint64_t {
       return static_cast<uint32_t>(x) > static_cast<uint32_t>(k) ? static_cast<uint32_t>(x - k)
                                                                  : 0;
     }},
    {"(long)x < (long)k", [](uint64_t x, uint64_t k) -> uint64_t { return Signed(x) < Signed(k); }},
};

constexpr uint64_t kShifts[] = {1, 15, 16, 30, 31, 32, 33, 47, 62, 63};
constexpr uint64_t kConstants[] = {3,           0x8000,       0x7FFFFFFF,
                                   0x80000000,  0x80000001,   0xFFFFFFFF,
                                   0x100000000, ~uint64_t{6}, ~uint64_t{0x7FFFFFFF}};
constexpr int64_t kItems = 8;

void ExpectForEveryOperation(const char* widening, const std::function<uint64_t(uint32_t)>& widen) {
  std::string body;
  std::vector<std::pair<const Operation*, uint64_t>> cases;
  for (const Operation& operation : kOperations) {
    for (const uint64_t k : operation.shifts ? std::span<const uint64_t>(kShifts) : kConstants) {
      body += fmt::format("{{ const ulong k = {}ul; out[{} * 8] = {}; }}\n", k, cases.size(),
                          operation.source);
      cases.emplace_back(&operation, k);
    }
  }
  const Longs expected = Tabulate(static_cast<int64_t>(cases.size()) * kItems, [&](int64_t i) {
    const auto& [operation, k] = cases[i / kItems];
    return Signed(
        operation->on_host(widen(static_cast<uint32_t>(i % kItems) * 0x9E3779B9U - 3), k));
  });
  const std::string source = fmt::format(R"(
      kernel void test(global long* out, int one) {{
        uint word = (uint)get_global_id(0) * 0x9E3779B9u - 3 * one;
        ulong x = {};
        out += get_global_id(0);
        {}
      }})",
                                         widening, body);
  const Longs results = ResultsOf(Compile(source, "0"), expected.size(), {.items = kItems});
  for (size_t i = 0; i < expected.size(); ++i) {
    const auto& [operation, k] = cases[i / kItems];
    EXPECT_EQ(results[i], expected[i]) << operation->source << " with k = " << k;
  }
}

TEST(ConstantOperandsTest, SignExtendedInt) {
  ExpectForEveryOperation("(int)word",
                          [](uint32_t word) { return int64_t{static_cast<int32_t>(word)}; });
}

TEST(ConstantOperandsTest, SignExtendedShort) {
  ExpectForEveryOperation("(short)word",
                          [](uint32_t word) { return int64_t{static_cast<int16_t>(word)}; });
}

TEST(ConstantOperandsTest, ZeroExtendedInt) {
  ExpectForEveryOperation("word", [](uint32_t word) { return word; });
}

TEST(ConstantOperandsTest, Product) {
  ExpectForEveryOperation("word * 0x9E3779B97F4A7C15ul",
                          [](uint32_t word) { return word * 0x9E3779B97F4A7C15; });
}

}  // namespace
}  // namespace clprintf2vk::test

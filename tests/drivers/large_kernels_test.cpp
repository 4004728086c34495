// Kernels so large that their calls share bodies, where a driver would inline each.

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <numeric>

#include "tests/drivers/targets.h"
#include "tests/support/kernels.h"
#include "tests/support/programs.h"

namespace clprintf2vk::test {
namespace {

constexpr uint32_t kItems = 19;

#define FOUR(step, i) step(4 * (i)) step(4 * (i) + 1) step(4 * (i) + 2) step(4 * (i) + 3)
#define SIXTEEN(step, i) \
  FOUR(step, 4 * (i)) FOUR(step, 4 * (i) + 1) FOUR(step, 4 * (i) + 2) FOUR(step, 4 * (i) + 3)
#define STIR(i) w[(i) % 4] = (w[(i) % 4] ^ w[((i) + 1) % 4] >> 3) * 77 + key[(i) % 2] + n;
#define MOVE(i) w[i] = Align(w[((i) + words) % 16], w[((i) + words + 1) % 16], bytes) + (i);
#define CASE(k)               \
  case k: {                   \
    const unsigned words = k; \
    SIXTEEN(MOVE, 0) break;   \
  }
#define SHIFT(i) Shift(w, w[i] % 37);
#define EXPAND(i) schedule[i] = n = (n ^ n >> 5) * 33 + (i);
#define ROUND(i) out[(i) % 4] = (in[((i) + 1) % 4] ^ schedule[i]) * 5 + out[((i) + 2) % 4];
#define TEXT_OF(...) #__VA_ARGS__
/// Defines functions for the host, and their text for the device.
#define ON_BOTH(name, ...) __VA_ARGS__ constexpr const char* name = TEXT_OF(__VA_ARGS__);

// clang-format off
ON_BOTH(kFunctions,
  __attribute__((noinline)) unsigned Stir(unsigned* w, const unsigned* key, unsigned n) {
    SIXTEEN(STIR, 0)
    if (n % 3 == 0) return w[1];
    SIXTEEN(STIR, 1) SIXTEEN(STIR, 2) SIXTEEN(STIR, 3)
    return w[0] + n;
  }
  __attribute__((noinline)) unsigned Thrice(unsigned* w, const unsigned* key, unsigned n) {
    n = Stir(w, key, n);
    if (n % 2 == 0) n += Stir(w + 4, key, n);
    return Stir(w + 2, key, n);
  }
  // Calls that lanes skip, that nest, that lie in a loop, and whose arguments overlap.
  unsigned Mixed(unsigned id) {
    unsigned a[8] = {id, 1, 2, 3, 4, 5, 6, id * id};
    unsigned b[8] = {7, id + 8, 9, 10, 11, 12, 13, 14};
    unsigned key[2] = {id * 5, 15};
    const unsigned first = Thrice(a, key, id);
    unsigned n = first;
    if (id % 2 == 0) n += Thrice(b, a, n);
    if (id == 5) return n;
    n ^= Thrice(b, key, n);
    for (unsigned i = 0; i < id % 4; ++i) {
      n += Stir(a, b + 3, n);
      if (n % 4 == 1) continue;
      n += Stir(b, b + 1, i);
      if (n % 8 == 2) break;
      n += Stir(a + 4, key, n);
    }
    n += Thrice(a, b + 6, first);
    return n + first + a[0] + a[7] * 3 + b[2] * 5 + b[5] * 7;
  }
  unsigned Eight(unsigned id, unsigned n) {
    unsigned a[8] = {id, n, 2, 3, 4, 5, 6, 7};
    unsigned b[8] = {7, 8, id, 10, n, 12, 13, 14};
    if (id % 3 != 0) n += Thrice(a, b, n);
    n += Thrice(b, a, n);
    return Stir(b, a, Stir(a, b, n));
  }
  // A loop fills the array, and a switch of switches shifts it by whole words and by bytes.
  unsigned Align(unsigned high, unsigned low, unsigned bytes) {
    if (bytes % 4 == 1) return high << 8 | low >> 24;
    if (bytes % 4 == 2) return high << 16 | low >> 16;
    return bytes % 4 == 3 ? high << 24 | low >> 8 : high;
  }
  __attribute__((noinline)) void Shift(unsigned* w, unsigned bytes) {
    switch (bytes / 4) { CASE(0) CASE(1) CASE(2) CASE(3) CASE(4) CASE(5) CASE(7) default: break; }
  }
  unsigned Shifted(unsigned id) {
    unsigned w[16];
    for (unsigned i = 0; i < 16; ++i) w[i] = (id + i) * 2654435761U;
    SIXTEEN(SHIFT, 0)
    return w[id % 16];
  }
  // Arrays that are indexed at run time, under calls that are alone, overlap or may overlap.
  __attribute__((noinline)) void Churn(unsigned* w, const unsigned* key, unsigned n) {
    SIXTEEN(STIR, 0) SIXTEEN(STIR, 1)
    if (n % 2 == 0) { SIXTEEN(STIR, 2) }
  }
  unsigned Churned(unsigned id) {
    unsigned a[80];
    for (unsigned i = 0; i < 80; ++i) a[i] = id * 31 + i;
    Churn(a + 4, a + 20, id);
    for (unsigned i = 0; i < id % 3; ++i) Churn(a + 8, a + 9, i);
    for (unsigned i = 0; i < id % 4; ++i) Churn(a + 12, a + id % 16, i);
    for (unsigned i = 0; i < 2; ++i) { Churn(a, a + 4, i); Churn(a + 16, a + 12, id); }
    unsigned sum = 0;
    for (unsigned i = 0; i < 24; ++i) sum = sum * 3 + a[i];
    return sum + a[id];
  }
  // Callees that call others, on an array in memory that they can reach in more ways than one.
  struct Link { unsigned* to; };
  __attribute__((noinline)) void Outer(unsigned* w, const unsigned* key, unsigned* any, unsigned n) {
    Churn(w, key, n);
    any[n % 4] += w[1];
    SIXTEEN(STIR, 0) SIXTEEN(STIR, 1)
    Churn(w, key, n + 1);
  }
  __attribute__((noinline)) void Linked(unsigned* w, const struct Link* link, unsigned n) {
    Churn(w, link->to, n);
    link->to[1] += w[0];
    Churn(w, link->to, n + 1);
  }
  unsigned Nested(unsigned id) {
    unsigned a[80];
    unsigned b[8] = {id, 1, 2, 3, 4, 5, 6, 7};
    for (unsigned i = 0; i < 80; ++i) a[i] = id * 31 + i;
    Outer(a + 4, a + 20, b, id);
    Outer(a + 8, a + 4, b + 4, id);
    for (unsigned i = 0; i < 1 + id % 2; ++i) { Outer(a, a + 8, a + 1, id); Outer(a + 12, b, a + 10, i); }
    const struct Link link = {a + 1};
    for (unsigned i = 0; i < 1 + id % 3; ++i) { Linked(a, &link, id); Linked(a + 2, &link, i); }
    unsigned sum = 0;
    for (unsigned i = 0; i < 24; ++i) sum = sum * 3 + a[i] + b[i % 8];
    return sum + a[id];
  }
  // Calls before, in and after loops that lanes leave at different times.
  unsigned InLoops(unsigned id) {
    unsigned w[16];
    for (unsigned i = 0; i < 16; ++i) w[i] = id * 40503 + i;
    Shift(w, id);
    for (unsigned i = 0; i < id % 3; ++i) {
      for (unsigned j = 0; j < w[1] % 4; ++j) Shift(w, w[2] % 31);
      if (w[0] % 5 == 0) break;
      Shift(w, i + 5);
    }
    unsigned laps = 0;
    do Shift(w, w[3] % 29); while (++laps < id % 4);
    if (id == 7) return laps;
    Shift(w, laps);
    Shift(w, w[5] % 23);
    return w[id % 16] + laps;
  }
  // Like a cipher: a key schedule, one call whose input is its output, and an indexed table.
  __attribute__((noinline)) void Expand(unsigned* schedule, unsigned* table, unsigned n) {
    SIXTEEN(EXPAND, 0) SIXTEEN(EXPAND, 1) SIXTEEN(EXPAND, 2)
    for (unsigned i = 0; i < 8; ++i) table[(i + n) % 8] = i * n;
  }
  __attribute__((noinline)) void Encrypt(const unsigned* schedule, const unsigned* in, unsigned* out) {
    SIXTEEN(ROUND, 0) SIXTEEN(ROUND, 1) SIXTEEN(ROUND, 2)
  }
  unsigned Cascade(unsigned id, unsigned n, unsigned overrun) {
    unsigned schedule[48], table[8], plain[4] = {id, n, 1, 2}, text[4] = {3, 4, 5, 6};
    Expand(schedule, table, n);
    Encrypt(schedule, plain, text);
    Expand(schedule, table, text[0]);
    for (unsigned i = 0; i < id % 3; ++i) Encrypt(schedule, text, text);
    Encrypt(schedule, text, text);
    return text[1] + plain[1] + table[text[2] % 8 + overrun];
  }
  // Only the laps of these loops are known to the translator.
  unsigned Multiplied(unsigned x, unsigned y) {
    for (unsigned i = 148; i > 0; i /= 2) { const unsigned old = x; x = y + x * (i % 2); y = old; }
    for (unsigned i = 1; i < 3000000000U; i += i / 2 + 1) y = y * 3 + i;
    return x ^ y;
  }
)
// clang-format on

TranslateOptions OptionsFor(const Target& target) {
  return {
      .check_bounds = true, .standalone = false, .target = target, .may_spend_iterations = true};
}

Translation ForLavapipe(const Module& module, bool may_spend_iterations = true) {
  TranslateOptions options = OptionsFor(TargetWith({"inlined-calls", "loop-limit"}));
  options.may_spend_iterations = may_spend_iterations;
  return Translate(module, options);
}

bool GainsLoops(const Module& module) { return ForLavapipe(module).spends_iterations; }

/// Whether a private variable stays in memory, which lavapipe is slow to compile.
bool KeepsAnArray(const std::string& source) {
  return Disassemble(ForLavapipe(OpenClModule(source)).module).find("OpTypePointer Function") !=
         std::string::npos;
}

/// Runs one group on `values`.
template <typename T>
std::vector<T> ResultsOf(const std::string& source, const std::string& level,
                         std::vector<T> values) {
  const Module module = OpenClModule(source, {.optimization = level});
  EXPECT_TRUE(GainsLoops(module));
  const std::vector<Argument> arguments{ByPointer(values)};
  SharedDevice().Run(Program(module, OptionsFor(SharedDevice().target())), arguments,
                     {.global = {kItems}, .local = {kItems}}, {.on_text = [](std::string_view) {}});
  return values;
}

std::string KernelWith(const std::string& body) {
  return fmt::format("{} kernel void k(global uint* out) {{ uint id = get_global_id(0); {} }}",
                     kFunctions, body);
}

/// Straight-line code that changes `n`. It makes a kernel large, and can gain it no loop.
constexpr uint32_t kPaddingSteps = 2200;
std::string Padding() {
  std::string text;
  for (uint32_t i = 0; i < kPaddingSteps; ++i) text += "n = (n ^ n >> 3) * 77;\n";
  return text;
}
uint32_t AfterPadding(uint32_t n) {
  for (uint32_t i = 0; i < kPaddingSteps; ++i) n = (n ^ n >> 3) * 77;
  return n;
}

TEST(LargeKernelsTest, CallsShareABody) {
  std::vector<uint32_t> expected(kItems);
  for (uint32_t id = 0; id < kItems; ++id) expected[id] = Mixed(id);
  for (const char* level : {"0", "2"}) {
    EXPECT_EQ(ResultsOf(KernelWith("out[id] = Mixed(id);"), level, std::vector<uint32_t>(kItems)),
              expected)
        << "at -O" << level;
  }
}

TEST(LargeKernelsTest, SwitchesOverAnIndexedArray) {
  std::vector<uint32_t> expected(kItems);
  for (uint32_t id = 0; id < kItems; ++id) expected[id] = Shifted(id);
  for (const char* level : {"0", "2"}) {
    EXPECT_EQ(ResultsOf(KernelWith("out[id] = Shifted(id);"), level, std::vector<uint32_t>(kItems)),
              expected)
        << "at -O" << level;
  }
}

TEST(LargeKernelsTest, CallsInDifferentLoopsShareABody) {
  std::vector<uint32_t> expected(kItems);
  for (uint32_t id = 0; id < kItems; ++id) expected[id] = InLoops(id);
  EXPECT_EQ(ResultsOf(KernelWith("out[id] = InLoops(id);"), "0", std::vector<uint32_t>(kItems)),
            expected);
}

TEST(LargeKernelsTest, AnArrayThatOnlyCalleesChangeIsNoConstant) {
  std::vector<uint32_t> expected(kItems);
  for (uint32_t id = 0; id < kItems; ++id) {
    std::array<uint32_t, 8> state{1, 2, 3, 4, 5, 6, 7, 8};
    const std::array<uint32_t, 2> key{9, 10};
    for (uint32_t i = 0; i < 6; ++i) Thrice(state.data(), key.data(), id + i);
    expected[id] = state[3];
  }
  const std::string source = KernelWith(R"(
      uint state[8] = {1, 2, 3, 4, 5, 6, 7, 8}, key[2] = {9, 10};
      Thrice(state, key, id); Thrice(state, key, id + 1); Thrice(state, key, id + 2);
      Thrice(state, key, id + 3); Thrice(state, key, id + 4); Thrice(state, key, id + 5);
      out[id] = state[3];)");
  EXPECT_EQ(ResultsOf(source, "2", std::vector<uint32_t>(kItems)), expected);
}

TEST(LargeKernelsTest, CallsWorkOnCopiesOfAnArrayInMemory) {
  std::vector<uint32_t> expected(kItems);
  for (uint32_t id = 0; id < kItems; ++id) expected[id] = AfterPadding(Churned(id));
  EXPECT_EQ(ResultsOf(KernelWith("uint n = Churned(id);" + Padding() + "out[id] = n;"), "0",
                      std::vector<uint32_t>(kItems)),
            expected);
}

TEST(LargeKernelsTest, CopiesLeaveOtherWaysToAnArrayRight) {
  std::vector<uint32_t> expected(kItems);
  for (uint32_t id = 0; id < kItems; ++id) expected[id] = Nested(id);
  EXPECT_EQ(ResultsOf(KernelWith("out[id] = Nested(id);"), "0", std::vector<uint32_t>(kItems)),
            expected);
}

TEST(LargeKernelsTest, AFillRollsIntoALoop) {
  std::string source =
      "kernel void k(global uint* out) { uint id = get_global_id(0), n = id, a[80];";
  for (uint32_t i = 0; i < 80; ++i)
    source += fmt::format("a[{}] = {};\n", i, i < 3 || i >= 70 ? "7" : "id");
  source += Padding();
  source += "a[id + 30] = n; out[id] = a[id] + 3 * a[id + 60] + a[48 - id]; }";
  std::vector<uint32_t> expected;
  for (uint32_t id = 0; id < kItems; ++id) {
    const uint32_t n = AfterPadding(id);
    expected.push_back((id < 3 ? 7 : id) + 3 * (id >= 10 ? 7 : id) + (id == 9 ? n : id));
  }
  EXPECT_EQ(ResultsOf(source, "0", std::vector<uint32_t>(kItems)), expected);
}

TEST(LargeKernelsTest, BarriersBetweenCallsStillMeet) {
  std::vector<uint32_t> expected(kItems);
  for (uint32_t id = 0; id < kItems; ++id) expected[id] = Eight(id, Eight((id + 9) % kItems, 1));
  const std::string source = KernelWith(R"(
      local uint passed[19];
      passed[id] = Eight(id, 1);
      barrier(CLK_LOCAL_MEM_FENCE);
      out[id] = Eight(id, passed[(id + 9) % 19]);)");
  EXPECT_EQ(ResultsOf(source, "2", std::vector<uint32_t>(kItems)), expected);
}

TEST(LargeKernelsTest, ABarrierPartsOnlyTheCallsOnEitherSideOfIt) {
  const auto stage = [](uint32_t id, uint32_t n) {
    std::array<uint32_t, 16> w{n, id, 5};
    for (uint32_t loop = 2; loop < 5; ++loop) {
      for (uint32_t i = 0; i < id % loop; ++i) Shift(w.data(), w[loop] % 31);
    }
    return std::accumulate(w.begin(), w.end(), n);
  };
  std::vector<uint32_t> expected(kItems, 1);
  for (int round = 0; round < 2; ++round) {
    std::vector<uint32_t> passed(kItems);
    for (uint32_t id = 0; id < kItems; ++id) passed[id] = stage(id, expected[id]);
    for (uint32_t id = 0; id < kItems; ++id) expected[id] = stage(id, passed[(id + 9) % kItems]);
  }
  // Each loop has one call, so only calls in different loops can share a body.
  const std::string one_stage = R"({
      uint w[16] = {n, id, 5};
      for (uint i = 0; i < id % 2; ++i) Shift(w, w[2] % 31);
      for (uint i = 0; i < id % 3; ++i) Shift(w, w[3] % 31);
      for (uint i = 0; i < id % 4; ++i) Shift(w, w[4] % 31);
      for (uint i = 0; i < 16; ++i) n += w[i]; })";
  const std::string source = KernelWith(fmt::format(R"(
      local uint passed[19];
      uint n = 1;
      for (uint round = 0; round < 2; ++round) {{
        {0}
        passed[id] = n;
        barrier(CLK_LOCAL_MEM_FENCE);
        n = passed[(id + 9) % 19];
        barrier(CLK_LOCAL_MEM_FENCE);
        {0}
      }}
      out[id] = n;)",
                                                    one_stage));
  EXPECT_EQ(ResultsOf(source, "0", std::vector<uint32_t>(kItems)), expected);
}

TEST(LargeKernelsTest, OverlappingArgumentsKeepNoArrayInMemory) {
  std::vector<uint32_t> expected(kItems);
  for (uint32_t id = 0; id < kItems; ++id) {
    std::array<uint32_t, 4> a{id, 1, 2, 3};
    std::array<uint32_t, 4> b{4, id, 5, 6};
    uint32_t n = AfterPadding(id);
    for (int i = 0; i < 2; ++i) n = Stir(b.data(), a.data(), Stir(a.data(), b.data(), n));
    expected[id] = Stir(a.data(), &a[1], n) + b[3];
  }
  const std::string source = KernelWith("uint n = id;" + Padding() + R"(
      uint a[4] = {id, 1, 2, 3}, b[4] = {4, id, 5, 6};
      n = Stir(b, a, Stir(a, b, n));
      n = Stir(b, a, Stir(a, b, n));
      out[id] = Stir(a, a + 1, n) + b[3];)");
  EXPECT_EQ(ResultsOf(source, "2", std::vector<uint32_t>(kItems)), expected);
  EXPECT_FALSE(KeepsAnArray(source));
}

/// Tries `count` cascades in turn, and counts in out[19] those whose result is odd.
std::string CascadeKernel(uint32_t count, std::string_view overrun = "0") {
  std::string body = "uint n = id, sum = 0;";
  for (uint32_t i = 0; i < count; ++i) {
    body += fmt::format(
        "if (id % 7 != {0}) {{ n = Cascade(id + {0}, n, {1}); sum = sum * 3 + n;"
        "if (n % 2 != 0) atomic_inc(out + 19); }}",
        i, i + 1 == count ? overrun : "0");
  }
  return KernelWith(body + "out[id] = sum;");
}

TEST(LargeKernelsTest, CascadesWithAtomicsBetweenThem) {
  constexpr uint32_t kCascades = 6;
  std::vector<uint32_t> expected(kItems + 1);
  for (uint32_t id = 0; id < kItems; ++id) {
    uint32_t n = id;
    for (uint32_t i = 0; i < kCascades; ++i) {
      if (id % 7 == i) continue;
      n = Cascade(id + i, n, 0);
      expected[id] = expected[id] * 3 + n;
      expected[kItems] += n % 2;
    }
  }
  for (const char* level : {"0", "2"}) {
    EXPECT_EQ(ResultsOf(CascadeKernel(kCascades), level, std::vector<uint32_t>(kItems + 1)),
              expected)
        << "at -O" << level;
  }
}

TEST(LargeKernelsTest, CascadesShareTheirCodeAndTheirVariables) {
  const auto words = [](uint32_t cascades) {
    return ForLavapipe(OpenClModule(CascadeKernel(cascades), {.optimization = "0"})).module.size();
  };
  // Inlined, twice as many would take twice the words.
  EXPECT_LT(words(12), words(6) * 7 / 4);
}

TEST(LargeKernelsTest, AnOverrunNamesAVariableThatSharesItsPlace) {
  const Module module = OpenClModule(CascadeKernel(6, "8"), {.optimization = "0"});
  std::vector<uint32_t> out(kItems + 1);
  const std::vector<Argument> arguments{ByPointer(out)};
  const auto run = [&] {
    SharedDevice().Run(Program(module, OptionsFor(SharedDevice().target())), arguments,
                       {.global = {1}}, {.on_text = [](std::string_view) {}});
  };
  EXPECT_THAT(run, testing::ThrowsMessage<Error>(testing::HasSubstr("variable 'table'")));
}

TEST(LargeKernelsTest, ShortArithmeticLoopsAreUnrolled) {
  std::vector<uint32_t> expected(kItems);
  for (uint32_t id = 0; id < kItems; ++id) expected[id] = Multiplied(Mixed(id), id);
  const std::string source = KernelWith("out[id] = Multiplied(Mixed(id), id);");
  EXPECT_EQ(ResultsOf(source, "2", std::vector<uint32_t>(kItems)), expected);

  const auto has_loop = [](std::string_view start) {
    const std::string text = KernelWith(
        fmt::format("uint n = id; {} for (uint i = {}; i > 0; i /= 2) n = n * 3 + i; out[id] = n;",
                    Padding(), start));
    const Module module = OpenClModule(text, {.for_checks = true});
    return Disassemble(ForLavapipe(module).module).find("OpLoopMerge") != std::string::npos;
  };
  EXPECT_FALSE(has_loop("148"));
  EXPECT_TRUE(has_loop("id"));
}

TEST(LargeKernelsTest, ChecksDoNotJoinTwoArraysIntoOneThatStaysInMemory) {
  std::string body = "uint n = id, a[40], b[40];";
  for (uint32_t i = 0; i < 40; ++i) body += fmt::format("a[{0}] = n * {0}; b[{0}] = n + {0};", i);
  EXPECT_FALSE(KeepsAnArray(KernelWith(body + Padding() + "out[id] = a[n] + b[out[0]];")));
}

TEST(LargeKernelsTest, AZeroedArrayMovesIntoRegisters) {
  const auto source = [](std::string_view index) {
    return fmt::format(R"(
        __attribute__((noinline)) uint Bump(uint* p, uint n) {{ p[0] += n; return p[0] + p[1]; }}
        kernel void k(global uint* out, uint id) {{ uint a[140] = {{0}}; *out = Bump(a + {}, id); }})",
                       index);
  };
  EXPECT_FALSE(KeepsAnArray(source("100")));
  EXPECT_TRUE(KeepsAnArray(source("id")));
}

TEST(LargeKernelsTest, LibraryCallsRollIntoALoop) {
  constexpr int kRounds = 40;
  std::string body;
  for (int round = 0; round < kRounds; ++round) {
    body += fmt::format("y = fma(x, y, {0}.5); x = -fma(fmod(y, 3.0), x, 0.{0}) / 4; ", round);
    if (round == 7) body += "const double early = y; ";
  }
  std::vector<double> values(kItems);
  std::iota(values.begin(), values.end(), 0.1);
  std::vector<double> expected;
  for (double x : values) {
    double y = x;
    double early = 0;
    for (int round = 0; round < kRounds; ++round) {
      y = std::fma(x, y, round + 0.5);
      x = -std::fma(std::fmod(y, 3.0), x, std::stod(fmt::format("0.{}", round))) / 4;
      if (round == 7) early = y;
    }
    expected.push_back(std::fma(x, y, early));
  }
  const std::string source = fmt::format(
      "kernel void k(global double* p) {{ p += get_global_id(0); double x = *p, y = x; {}"
      " *p = fma(x, y, early); }}",
      body);
  EXPECT_EQ(ResultsOf(source, "2", values), expected);
}

/// Runs groups of `group` work-items, of which some return early, on an array of `length` words.
void ExpectUpdatesOfAnArray(uint32_t length, uint32_t updates, uint32_t group) {
  std::string source = fmt::format(R"(kernel void k(global uint* out) {{
      uint id = get_global_id(0), n = id, a[{0}];
      if (id % 32 >= 13) return;
      for (uint i = 0; i < {0}; ++i) a[i] = i * id;)",
                                   length);
  for (uint32_t i = 0; i < updates; ++i)
    source += fmt::format("n = a[n % {}] += n * 3 + {};\n", length, i);
  source += "out[id] = n; if (id == 12) printf(\"%u\", n); }";
  std::vector<uint32_t> expected(group * 2 + 5);
  for (uint32_t id = 0; id < expected.size(); ++id) {
    if (id % 32 >= 13) continue;
    std::vector<uint32_t> a(length);
    for (uint32_t i = 0; i < length; ++i) a[i] = i * id;
    uint32_t n = id;
    for (uint32_t i = 0; i < updates; ++i) n = a[n % length] += n * 3 + i;
    expected[id] = n;
  }
  std::vector<uint32_t> values(expected.size());
  std::string text;
  const std::vector<Argument> arguments{ByPointer(values)};
  SharedDevice().Run(Program(OpenClModule(source), OptionsFor(SharedDevice().target())), arguments,
                     {.global = {values.size()}, .local = {group}},
                     {.on_text = [&](std::string_view part) { text += part; }});
  EXPECT_EQ(values, expected);
  EXPECT_EQ(text, std::to_string(expected[12]));
}

TEST(LargeKernelsTest, AnArrayWithManyAccesses) { ExpectUpdatesOfAnArray(100, 60, 40); }

TEST(LargeKernelsTest, ALargeArray) { ExpectUpdatesOfAnArray(2100, 3, 40); }

TEST(LargeKernelsTest, ALargeArrayInALargeGroup) { ExpectUpdatesOfAnArray(4200, 3, 1024); }

TEST(LargeKernelsTest, AnArrayOfMoreThan65535Elements) {
  const Module module = OpenClModule(R"(kernel void k(global uint* out) {
      uint id = get_global_id(0), at = out[id];
      uchar a[65536];
      for (uint i = 0; i < 16; ++i) a[at + i] = i * 16 + id;
      a[at + id] = 200;
      out[id] = a[at + id] << 16 | a[at + id + 1] << 8 | a[at + 15];
    })",
                                     {.optimization = "0"});
  std::vector<uint32_t> values{0, 30003, 65520};
  RunForText(module, {ByPointer(values)}, {.global = {3}, .local = {3}});
  EXPECT_EQ(values, (std::vector<uint32_t>{0xC810F0, 0xC821F1, 0xC832F2}));
}

// Where a launch cannot be tried again, its kernel must be sure to stay within the limit.
TEST(LargeKernelsTest, OnlyShortLoopsLeaveIterationsToSpare) {
  const auto shares_unasked = [](std::string_view count) {
    const Module module = OpenClModule(
        KernelWith(fmt::format(
            "uint n = 1; for (uint i = 0; i < {}; ++i) n = Eight(i, Eight(id, n)); out[id] = n;",
            count)),
        {.optimization = "0"});
    const Translation unasked = ForLavapipe(module, false);
    EXPECT_FALSE(unasked.spends_iterations);
    return unasked.module.size() < ForLavapipe(module).module.size() * 5 / 4;
  };
  EXPECT_TRUE(shares_unasked("3"));
  EXPECT_FALSE(shares_unasked("250"));
  EXPECT_FALSE(shares_unasked("out[0]"));
}

// The source's own 20,000 iterations are within every driver's limit. With a lap for each call
// they are not.
TEST(LargeKernelsTest, AddedLoopsNeverFailAKernel) {
  uint32_t expected = 1;
  for (uint32_t i = 0; i < 20000; ++i) expected = Eight(i, Eight(i + 1, expected));
  const std::string source = KernelWith(R"(
      uint n = 1;
      printf("before\n");
      for (uint i = 0; i < out[0]; ++i) n = Eight(i, Eight(i + 1, n));
      printf("%u\n", n);)");
  const TempFolder folder;
  const ProgramResult result = RunProgram(
      {BuiltProgram("vk-run"), folder.Write("k.cl", source), "--global=1", "--arg=u32[1]=20000"});
  EXPECT_EQ(result.errors, "");
  EXPECT_EQ(result.output, fmt::format("before\n{}\n", expected));
}

}  // namespace
}  // namespace clprintf2vk::test

// Times the host formatter on a million records of each kind, beside snprintf on the same calls.

#include <algorithm>
#include <bit>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <functional>

#include "clprintf2vk/decoder.h"
#include "translator/abi/record.h"

namespace clprintf2vk {
namespace {

using Kind = PrintOperand::Kind;
using Words = std::vector<uint32_t>;

constexpr uint32_t kLines = 1 << 20;

/// The best of five runs, in nanoseconds a line.
double Time(const std::function<void()>& run) {
  std::chrono::duration<double, std::nano> best = std::chrono::hours(1);
  for (int i = 0; i < 5; ++i) {
    const auto start = std::chrono::steady_clock::now();
    run();
    best = std::min<decltype(best)>(best, std::chrono::steady_clock::now() - start);
  }
  return best.count() / kLines;
}

void Store(uint32_t value, PrintSite& site, Words& words) {
  site.operands.push_back({Kind::kInteger, 32});
  words.push_back(value);
}

void Store(uint64_t value, PrintSite& site, Words& words) {
  site.operands.push_back({Kind::kInteger, 64});
  words.insert(words.end(), {static_cast<uint32_t>(value), static_cast<uint32_t>(value >> 32)});
}

void Store(float value, PrintSite& site, Words& words) {
  Store(std::bit_cast<uint32_t>(value), site, words);
  site.operands.back().kind = Kind::kFloat;
}

void Store(double value, PrintSite& site, Words& words) {
  Store(std::bit_cast<uint64_t>(value), site, words);
  site.operands.back().kind = Kind::kFloat;
}

void Store(const char* text, PrintSite& site, Words& /*words*/) {
  site.operands.push_back({.kind = Kind::kKnownString, .strings = {text}});
}

struct Case {
  const char* name;
  std::string format;
  DecodeOptions options;
  const char* vector_format = nullptr;  ///< The same call with all operands as one vector.
};

/// `operands(i)` gives a tuple with line i's operands.
void Measure(Case test, auto operands) {
  const bool has_work_item = test.options.sort || test.options.style != TextStyle::kPlain;
  PrintSite site{.format = test.format, .kernel = "flood", .location = {"flood.cl", 3}};
  Words words;
  for (uint32_t i = 0; i < kLines; ++i) {
    words.push_back(kRecordTag);
    // Groups of 64 work-items finish in a scattered order.
    if (has_work_item) words.insert(words.end(), {(i / 64 * 40503 * 64 + i % 64) % kLines, 0, 0});
    site.operands.clear();
    std::apply([&](auto... values) { (Store(values, site, words), ...); }, operands(i));
  }
  if (test.vector_format != nullptr) {
    site.format = test.vector_format;
    site.operands[0].components = site.operands.size();
    site.operands.resize(1);
  }

  size_t c_bytes = 0;
  const double c_time = Time([&] {
    c_bytes = 0;
    for (uint32_t i = 0; i < kLines; ++i) {
      char line[1024];
      c_bytes += std::apply(
          [&](auto... values) {
            return std::snprintf(line, sizeof line, test.format.c_str(), values...);
          },
          operands(i));
    }
  });
  const RecordDecoder decoder({&site, 1}, has_work_item);
  const auto time_on = [&](unsigned threads) {
    test.options.threads = threads;
    return Time([&] {
      size_t bytes = 0;
      decoder.WriteText(words, test.options, [&](std::string_view text) { bytes += text.size(); });
      if (test.options.style == TextStyle::kPlain && bytes != c_bytes) std::abort();
    });
  };
  std::printf("%-12s %10.1f %12.1f %10.1f\n", test.name, time_on(1), time_on(0), c_time);
}

void MeasureAll() {
  const std::string flood = "item %u value %d ratio %f\n";
  const auto flood_operands = [](uint32_t i) { return std::tuple(i, i * 7 - 1000, i * 0.125F); };
  const auto one_float = [](uint32_t i) { return std::tuple(i * 0.0137F); };
  const auto one_double = [](uint32_t i) { return std::tuple(i / 7.0); };

  std::printf("%-12s %10s %12s %10s\n", "ns a line", "one thread", "all threads", "snprintf");
  Measure({"flood", flood}, flood_operands);
  Measure({"sorted", flood, {.sort = true}}, flood_operands);
  Measure({"tagged", flood, {.style = TextStyle::kTagged}}, flood_operands);
  Measure({"JSON", flood, {.style = TextStyle::kJson}}, flood_operands);
  Measure({"long line", std::string(500, '.') + flood}, flood_operands);
  Measure({"short line", "%u\n"}, [](uint32_t i) { return std::tuple(i % 8); });
  Measure({"%u %s", "%u %s\n"}, [](uint32_t i) { return std::tuple(i, "name"); });
  Measure({"%g", "%g\n"}, one_float);
  Measure({"%e", "%e\n"}, one_float);
  Measure({"%10.3f", "%10.3f\n"}, one_double);
  Measure({"%.17g", "%.17g\n"}, one_double);
  Measure({"tiny %e", "%e\n"}, [](uint32_t i) { return std::tuple(i * 1e-200); });
  Measure({"%016lx", "%016lx\n"},
          [](uint32_t i) { return std::tuple(i * uint64_t{0x9E3779B97F4A7C15}); });
  Measure({"%-8s %5d", "%-8s %5d\n"}, [](uint32_t i) { return std::tuple("name", i % 1000); });
  Measure({"%v4hlf", "%f,%f,%f,%f\n", {}, "%v4hlf\n"},
          [](uint32_t i) { return std::tuple(i * 0.1F, i * -0.2F, i * 0.3F, 1.0F); });
}

}  // namespace
}  // namespace clprintf2vk

int main() { clprintf2vk::MeasureAll(); }

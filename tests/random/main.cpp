#include <fmt/core.h>

#include <cstdio>
#include <set>

#include "tests/random/campaign.h"
#include "tests/random/generator.h"

namespace clprintf2vk::test {
namespace {

constexpr const char* kUsage = R"(usage: random_programs FIRST_SEED COUNT [OPTION]...
Runs random programs at -O0 and -O2, and compares them with the same text compiled by gcc.
  --check      test memory accesses against their bounds, which must report nothing
  --no-narrow  emulate 8-bit and 16-bit memory accesses
  --isolate    outlive a crash of the driver, at the cost of a new device for each run
  --source     print the first seed's program instead
)";

int Main(const std::vector<std::string>& words) {
  if (words.size() < 2) throw std::invalid_argument(kUsage);
  std::set<std::string> options(words.begin() + 2, words.end());
  const Campaign campaign{
      .first_seed = std::stoull(words[0]),
      .seeds = std::stoull(words[1]),
      .check_bounds = options.erase("--check") > 0,
      .narrow_types = options.erase("--no-narrow") == 0,
      .report = [](const std::string& line) { fmt::print(stderr, "{}\n", line); }};
  const bool isolate = options.erase("--isolate") > 0;
  const bool source = options.erase("--source") > 0;
  if (!options.empty()) throw std::invalid_argument(kUsage);
  if (source) {
    fmt::print("{}", GenerateSource({&campaign.first_seed, 1}));
    return 0;
  }
  Device device({.isolate = isolate});
  const Tally tally = RunCampaign(campaign, device);
  fmt::print("{} seeds from {}: {} runs agreed, {} differed, {} were not compiled\n",
             campaign.seeds, campaign.first_seed, tally.agreed, tally.differed, tally.not_compiled);
  return tally.differed == 0 && tally.agreed > tally.not_compiled ? 0 : 1;
}

}  // namespace
}  // namespace clprintf2vk::test

int main(int argc, char** argv) {
  try {
    return clprintf2vk::test::Main({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
  }
}

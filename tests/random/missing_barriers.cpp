#include "tests/random/missing_barriers.h"

#include <fmt/core.h>

#include <vector>

#include "tests/random/dice.h"
#include "tests/random/oclgrind.h"
#include "tests/support/kernels.h"

namespace clprintf2vk::test {
namespace {

std::string WithoutOneBarrier(std::string source, uint64_t seed) {
  std::vector<size_t> barriers;
  for (size_t at = 0; (at = source.find("barrier(", at)) != std::string::npos; ++at)
    barriers.push_back(at);
  const size_t start = Dice(seed).From(barriers);
  return source.erase(start, source.find(';', start) - start);
}

}  // namespace

Verdicts JudgeMissingBarriers(const Campaign& campaign, Device& device) {
  const Family& family = kPlainSharingFamily;
  Verdicts verdicts;
  for (uint64_t seed = campaign.first_seed; seed < campaign.first_seed + campaign.seeds; ++seed) {
    const std::string source = WithoutOneBarrier(family.source({&seed, 1}), seed);
    const Shape shape = family.shape(seed);
    std::vector<uint32_t> memory(shape.words);
    const std::string ours =
        TryRun(OpenClModule(source, {.optimization = "0", .cl_flags = {"-w"}}), {ByPointer(memory)},
               {.global = {shape.items}, .local = {shape.group}},
               {.device = &device, .check_all = true})
            .error;
    const std::string theirs = AskOclgrind(source, KernelName(seed), shape, "--data-races");
    const auto is_race = [](const std::string& text) {
      return text.find("data race") != std::string::npos;
    };
    if (is_race(ours) && is_race(theirs)) {
      ++verdicts.both_racy;
    } else if (ours.empty() && theirs.empty()) {
      ++verdicts.both_clean;
    } else {
      ++verdicts.differed;
      campaign.report(fmt::format("seed {}: we say '{}', and Oclgrind '{}'", seed, ours,
                                  theirs.substr(0, theirs.find("\n\t\n"))));
    }
  }
  return verdicts;
}

}  // namespace clprintf2vk::test

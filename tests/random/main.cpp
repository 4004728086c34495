#include <fmt/core.h>

#include <cstdio>
#include <set>

#include "tests/random/campaign.h"
#include "tests/random/missing_barriers.h"
#include "tests/random/missing_initializers.h"

namespace clprintf2vk::test {
namespace {

constexpr const char* kUsage = R"(usage: random_programs FIRST_SEED COUNT [OPTION]...
Runs random programs at -O0 and -O2, and compares them with the same text compiled by gcc.
  --sharing    work-items that share memory, in place of the whole language
  --shaders    the same in GLSL, as glslang and as spirv-opt leave it
  --check      test memory accesses against their bounds in every run, not in half of them
  --no-check   in no run
  --all        add the other checks of vk-run --check to those runs
  --barriers   delete a barrier from each program, and compare the verdict with Oclgrind's
  --unset      likewise with an initializer
  --no-narrow  emulate 8-bit and 16-bit memory accesses
  --portable   run the portable module, and add no workaround as it is loaded
  --without=Q  switch off the workaround for quirk Q
  --isolate    outlive a crash of the driver
  --validate   run under the layer's full validation
  --prepare    only fill the folder that CLPRINTF2VK_MODULE_CACHE names
  --source     print the first seed's program instead
)";

int Main(const std::vector<std::string>& words) {
  if (words.size() < 2) throw std::invalid_argument(kUsage);
  std::set<std::string> options(words.begin() + 2, words.end());
  const auto take = [&](const std::string& option) { return options.erase(option) > 0; };
  const Campaign campaign{
      .family = take("--sharing")   ? &kSharingFamily
                : take("--shaders") ? &kShaderFamily
                                    : &kLanguageFamily,
      .first_seed = std::stoull(words[0]),
      .seeds = std::stoull(words[1]),
      .checks = take("--check")      ? Campaign::Checks::kAll
                : take("--no-check") ? Campaign::Checks::kNone
                                     : Campaign::Checks::kHalf,
      .check_all = take("--all"),
      .narrow_types = !take("--no-narrow"),
      .portable = take("--portable"),
      .report = [](const std::string& line) { fmt::print(stderr, "{}\n", line); }};
  DeviceOptions device_options{.isolate = take("--isolate"), .validate = take("--validate")};
  for (const std::string_view quirk : QuirkNames()) {
    if (take(fmt::format("--without={}", quirk)) || campaign.portable) {
      device_options.masked_features.emplace_back(quirk);
    }
  }
  const bool prepare = take("--prepare");
  const bool barriers = take("--barriers");
  const bool unset = take("--unset");
  const bool source = take("--source");
  if (!options.empty()) throw std::invalid_argument(kUsage);
  if (source) {
    const Family& family = *campaign.family;
    fmt::print("{}", family.shader != nullptr ? family.shader(campaign.first_seed)
                                              : family.source({&campaign.first_seed, 1}));
    return 0;
  }
  if (prepare) {
    PrepareCampaign(campaign);
    return 0;
  }
  Device device(device_options);
  if (barriers) {
    const Verdicts verdicts = JudgeMissingBarriers(campaign, device);
    fmt::print("{} seeds from {}: both saw a race in {} and none in {}, and {} differed\n",
               campaign.seeds, campaign.first_seed, verdicts.both_racy, verdicts.both_clean,
               verdicts.differed);
    return verdicts.differed == 0 ? 0 : 1;
  }
  if (unset) {
    const InitializerVerdicts verdicts = JudgeMissingInitializers(campaign, device);
    fmt::print(
        "{} seeds from {}: both saw an unset value in {} and none in {}, {} differed, and Oclgrind "
        "could not run {}\n",
        campaign.seeds, campaign.first_seed, verdicts.both_unset, verdicts.both_clean,
        verdicts.differed, verdicts.not_judged);
    return verdicts.differed == 0 ? 0 : 1;
  }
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

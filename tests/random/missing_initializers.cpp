#include "tests/random/missing_initializers.h"

#include <fmt/core.h>

#include <optional>
#include <regex>
#include <vector>

#include "tests/random/dice.h"
#include "tests/random/oclgrind.h"
#include "tests/support/kernels.h"

namespace clprintf2vk::test {
namespace {

std::string WithoutOneInitializer(const std::string& source, uint64_t seed) {
  // That of a number, vector, struct or array, or the loop that fills local memory.
  const std::regex initializer(R"(^(\w+ [a-z]\d+(\[\d+\] ALIGNED)?) = |^for \(int i = 0;)");
  std::vector<std::string> lines = Lines(source);
  std::vector<size_t> candidates;
  for (size_t i = 0; i < lines.size(); ++i) {
    if (std::regex_search(lines[i], initializer)) candidates.push_back(i);
  }
  std::string& chosen = lines[Dice(seed).From(candidates)];
  std::smatch match;
  std::regex_search(chosen, match, initializer);
  chosen = match.str(1) + ";";
  std::string changed;
  for (const std::string& line : lines) changed += line + "\n";
  return changed;
}

/// No value if Oclgrind fails, as it does on much of OpenCL C 2.0.
std::optional<std::string> ReportOfOclgrind(const std::string& source, uint64_t seed) {
  try {
    const std::string report = AskOclgrind(source, KernelName(seed), kLanguageFamily.shape(seed),
                                           "--uninitialized", "CL2.0");
    // Without a fault there may still be a count of warnings.
    return report.find("Kernel:") != std::string::npos ? report : "";
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

InitializerVerdicts JudgeMissingInitializers(const Campaign& campaign, Device& device) {
  InitializerVerdicts verdicts;
  for (uint64_t seed = campaign.first_seed; seed < campaign.first_seed + campaign.seeds; ++seed) {
    const std::string original = kLanguageFamily.source({&seed, 1});
    const std::string source = WithoutOneInitializer(original, seed);
    const std::optional<std::string> theirs =
        ReportOfOclgrind(original, seed) == "" ? ReportOfOclgrind(source, seed) : std::nullopt;
    if (!theirs) {
      ++verdicts.not_judged;
      continue;
    }
    const Shape shape = kLanguageFamily.shape(seed);
    std::vector<uint32_t> memory(shape.words);
    const std::string ours =
        TryRun(OpenClModule(source, {.hide_warnings = true,
                                     .standard = "CL2.0",
                                     .optimization = "0",
                                     .for_checks = true}),
               {ByPointer(memory)}, {.global = {shape.items}, .local = {shape.group}},
               {.device = &device, .check_all = true})
            .error;
    const auto is_unset = [](const std::string& text) {
      return text.find("ninitialized") != std::string::npos;
    };
    if (is_unset(ours) && is_unset(*theirs)) {
      ++verdicts.both_unset;
    } else if (ours.empty() && theirs->empty()) {
      ++verdicts.both_clean;
    } else {
      ++verdicts.differed;
      campaign.report(fmt::format("seed {}: we say '{}', and Oclgrind '{}'", seed, ours,
                                  theirs->substr(0, theirs->find("\n\t\n"))));
    }
  }
  return verdicts;
}

}  // namespace clprintf2vk::test

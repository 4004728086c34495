#include "tests/random/campaign.h"

#include <algorithm>
#include <numeric>

#include "clprintf2vk/fail.h"
#include "tests/random/generator.h"
#include "tests/random/host_run.h"
#include "tests/support/kernels.h"

namespace clprintf2vk::test {
namespace {

/// Starting the compilers costs more than compiling one program.
constexpr uint64_t kSeedsPerModule = 10;

Module Compile(std::span<const uint64_t> seeds, const std::string& level) {
  // CompileOpenCl falls back to -O0 when LLVM fails, which must not count as an optimized run.
  const std::string guard = level == "0" ? "" : "#ifndef __OPTIMIZE__\n#error\n#endif\n";
  return OpenClModule(
      guard + GenerateSource(seeds),
      {.standard = "CL2.0", .optimization = level, .cl_flags = {"-w", "-fno-strict-aliasing"}});
}

class Runner {
 public:
  Runner(const Campaign& campaign, Device& device) : campaign_(campaign), device_(device) {}

  void RunBatch(std::span<const uint64_t> seeds, std::span<const Trace> expected,
                const std::string& level) {
    const auto report = [&](size_t i, const std::string& what) {
      campaign_.report(fmt::format("seed {} at -O{}: {}", seeds[i], level, what));
    };
    Module module;
    try {
      module = Compile(seeds, level);
    } catch (const Error&) {
      if (seeds.size() == 1) {
        ++tally.not_compiled;
        return report(0, "LLVM made no SPIR-V");
      }
      const size_t half = seeds.size() / 2;
      RunBatch(seeds.first(half), expected.first(half), level);
      return RunBatch(seeds.subspan(half), expected.subspan(half), level);
    }
    for (size_t i = 0; i < seeds.size(); ++i) {
      const std::string difference = Difference(module, seeds[i], expected[i]);
      ++(difference.empty() ? tally.agreed : tally.differed);
      if (!difference.empty()) report(i, difference);
    }
  }

  Tally tally;

 private:
  Trace RunOnDevice(const Module& module, uint64_t seed) {
    Program program(module, KernelName(seed), campaign_.check_bounds);
    if (!campaign_.narrow_types) {
      TranslateOptions options = program.options();
      options.narrow_types = false;
      program = program.Retranslate(options);
    }
    Trace trace{.memory = std::vector<uint32_t>(kWorkItems * kWordsPerItem)};
    const Argument arguments[] = {ByPointer(trace.memory)};
    device_.Run(program, arguments, {.global = {kWorkItems}, .local = {kGroupSize}},
                {.on_text = [&](std::string_view text) { trace.text += text; }, .sort = true},
                {.transport = Transport::kDirect, .timeout = std::chrono::minutes(5)});
    return trace;
  }

  std::string Difference(const Module& module, uint64_t seed, const Trace& expected) {
    Trace actual;
    try {
      actual = RunOnDevice(module, seed);
    } catch (const Error& error) {
      return error.what();
    }
    const auto [ours, theirs] = std::ranges::mismatch(actual.memory, expected.memory);
    if (ours == actual.memory.end()) return actual.text == expected.text ? "" : "the text differs";
    const auto word = ours - actual.memory.begin();
    return fmt::format("word {} of work-item {} is {}, and {} on the host", word % kWordsPerItem,
                       word / kWordsPerItem, *ours, *theirs);
  }

  const Campaign& campaign_;
  Device& device_;
};

}  // namespace

Tally RunCampaign(const Campaign& campaign, Device& device) {
  Runner runner(campaign, device);
  for (uint64_t done = 0; done < campaign.seeds; done += kSeedsPerModule) {
    std::vector<uint64_t> seeds(std::min(kSeedsPerModule, campaign.seeds - done));
    std::iota(seeds.begin(), seeds.end(), campaign.first_seed + done);
    const std::vector<Trace> expected = RunOnHost(seeds);
    for (const char* level : {"0", "2"}) runner.RunBatch(seeds, expected, level);
  }
  return runner.tally;
}

}  // namespace clprintf2vk::test

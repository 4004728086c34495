#include "tests/random/campaign.h"

#include <algorithm>
#include <numeric>

#include "clprintf2vk/fail.h"
#include "tests/random/host_run.h"
#include "tests/support/kernels.h"
#include "tests/support/programs.h"

namespace clprintf2vk::test {
namespace {

/// Starting the compilers costs more than compiling one program.
constexpr uint64_t kSeedsPerModule = 10;

/// glslang keeps every variable in memory, and spirv-opt turns them into values and phis.
Module CompileShader(const std::string& source, const std::string& level) {
  Module module = GlslModule(source);
  if (level == "0") return module;
  const ProgramResult result =
      RunProgram({"spirv-opt", "-O", "-", "-o", "-"}, {.input = std::string(BytesOf(module))});
  return LoadWords(std::as_bytes(std::span(result.output)));
}

Module Compile(const Family& family, std::span<const uint64_t> seeds, const std::string& level) {
  if (family.shader != nullptr) return CompileShader(family.shader(seeds.front()), level);
  // CompileOpenCl falls back to -O0 when LLVM fails, which must not count as an optimized run.
  const std::string guard = level == "0" ? "" : "#ifndef __OPTIMIZE__\n#error\n#endif\n";
  // Without names and lines a module is a third of the size.
  return OpenClModule(guard + family.source(seeds),
                      {.standard = "CL2.0",
                       .optimization = level,
                       .cl_flags = {"-w", "-fno-strict-aliasing", "-g0", "-fdiscard-value-names"}});
}

class Runner {
 public:
  /// Without a device it only compiles.
  Runner(const Campaign& campaign, Device* device) : campaign_(campaign), device_(device) {}

  Tally Run() {
    for (uint64_t done = 0; done < campaign_.seeds; done += kSeedsPerModule) {
      std::vector<uint64_t> seeds(std::min(kSeedsPerModule, campaign_.seeds - done));
      std::iota(seeds.begin(), seeds.end(), campaign_.first_seed + done);
      const std::vector<Trace> expected = RunOnHost(*campaign_.family, seeds);
      const size_t batch = has_shaders() ? 1 : seeds.size();
      for (size_t first = 0; first < seeds.size(); first += batch) {
        for (const char* level : {"0", "2"}) {
          RunBatch(std::span(seeds).subspan(first, batch),
                   std::span(expected).subspan(first, batch), level);
        }
      }
    }
    return tally_;
  }

 private:
  bool has_shaders() const { return campaign_.family->shader != nullptr; }

  void RunBatch(std::span<const uint64_t> seeds, std::span<const Trace> expected,
                const std::string& level) {
    const auto report = [&](size_t i, const std::string& what) {
      campaign_.report(fmt::format("seed {} at -O{}: {}", seeds[i], level, what));
    };
    Module module;
    try {
      module = Compile(*campaign_.family, seeds, level);
    } catch (const Error&) {
      if (seeds.size() == 1) {
        ++tally_.not_compiled;
        return report(0, "the compiler made no SPIR-V");
      }
      const size_t half = seeds.size() / 2;
      RunBatch(seeds.first(half), expected.first(half), level);
      return RunBatch(seeds.subspan(half), expected.subspan(half), level);
    }
    for (size_t i = 0; device_ != nullptr && i < seeds.size(); ++i) {
      const bool check = IsChecked(seeds[i], level);
      const std::string difference = Difference(module, seeds[i], check, expected[i]);
      ++(difference.empty() ? tally_.agreed : tally_.differed);
      if (!difference.empty()) report(i, (check ? "with checks, " : "") + difference);
    }
  }

  bool IsChecked(uint64_t seed, const std::string& level) const {
    if ((has_shaders() && !campaign_.check_all) || campaign_.checks == Campaign::Checks::kNone)
      return false;
    return campaign_.checks == Campaign::Checks::kAll || (seed % 2 == 0) == (level == "0");
  }

  Program ProgramOf(const Module& module, uint64_t seed, bool check) const {
    if (check && campaign_.check_all) {
      return Program(module, {.entry = has_shaders() ? "" : KernelName(seed),
                              .narrow_types = campaign_.narrow_types,
                              .standalone = false,
                              .check_all = true});
    }
    if (has_shaders()) return Program(module, {}, false);
    if (campaign_.portable) {
      return Program(Translate(module, {.entry = KernelName(seed),
                                        .spec_values = {},
                                        .check_bounds = check,
                                        .narrow_types = campaign_.narrow_types})
                         .module,
                     {}, false);
    }
    Program program(module, KernelName(seed), check);
    if (campaign_.narrow_types) return program;
    TranslateOptions options = program.options();
    options.narrow_types = false;
    return program.Retranslate(options);
  }

  Trace RunOnDevice(const Program& program, const Shape& shape) {
    Trace trace{.memory = std::vector<uint32_t>(shape.words)};
    const Argument arguments[] = {ByPointer(trace.memory)};
    device_->Run(program, arguments, {.global = {shape.items}, .local = {shape.group}},
                 {.on_text = [&](std::string_view text) { trace.text += text; }, .sort = true},
                 {.transport = Transport::kDirect, .timeout = std::chrono::minutes(5)});
    return trace;
  }

  std::string Difference(const Module& module, uint64_t seed, bool check, const Trace& expected) {
    Trace actual;
    try {
      actual = RunOnDevice(ProgramOf(module, seed, check), campaign_.family->shape(seed));
    } catch (const Error& error) {
      return error.what();
    }
    const auto [ours, theirs] = std::ranges::mismatch(actual.memory, expected.memory);
    if (ours == actual.memory.end()) return actual.text == expected.text ? "" : "the text differs";
    return fmt::format("word {} is {}, and {} on the host", ours - actual.memory.begin(), *ours,
                       *theirs);
  }

  const Campaign& campaign_;
  Device* device_;
  Tally tally_;
};

}  // namespace

Tally RunCampaign(const Campaign& campaign, Device& device) {
  return Runner(campaign, &device).Run();
}

void PrepareCampaign(const Campaign& campaign) { Runner(campaign, nullptr).Run(); }

}  // namespace clprintf2vk::test

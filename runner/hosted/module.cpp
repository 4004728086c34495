#include "runner/hosted/module.h"

#include <algorithm>

#include "clprintf2vk/interface.h"
#include "runner/hosted/link.h"
#include "runner/hosted/plain_form.h"
#include "runner/hosted/session.h"
#include "runner/hosted/timed.h"
#include "runner/runtime/handles.h"
#include "runner/runtime/resident_module.h"

namespace clprintf2vk::hosted {
namespace {

using runtime::Handles;

/// The checks for a module's kernels that the settings apply to, or if it has none, for the rest.
Checks ChecksOfNamed(std::span<const uint32_t> words) {
  const Settings& settings = Session::Get().settings();
  const auto is_named = [&](const std::string& name) { return settings.AppliesTo(name); };
  return settings.entries.empty() || std::ranges::any_of(KernelNames(words), is_named)
             ? settings.checks
             : Checks::kDefault;
}

/// Whether a launch that hits the loop limit could be undone, and run again in another translation.
/// Checks keep it within its buffers, and nothing else may depend on the module's variables.
bool MayTryAgain(std::span<const uint32_t> words, bool follows_host_pointers, Checks checks) {
  if (checks == Checks::kNone || follows_host_pointers) return false;
  if (!Session::Get().runtime().target().Has(*QuirkNamed("loop-limit"))) return false;
  const std::vector<KernelSignature> kernels = ReadInterface(words).kernels;
  return kernels.size() == 1 && !kernels.front().shares_variables;
}

DeviceModule Load(std::span<const uint32_t> words, const std::map<uint32_t, uint64_t>& spec_values,
                  bool follows_host_pointers, Checks checks, bool may_spend_iterations = false) {
  const Runtime& runtime = Session::Get().runtime();
  const Timed translating(SharedBoard().compile_nanoseconds, Session::Get().settings().stats);
  const bool must_check = follows_host_pointers && !runtime.limits().shares_host_memory;
  return {runtime,
          words,
          {.check = checks != Checks::kNone || must_check,
           .spec_values = spec_values,
           .check_all = checks == Checks::kAll,
           .host_addresses = true,
           .may_spend_iterations =
               may_spend_iterations && MayTryAgain(words, follows_host_pointers, checks)}};
}

}  // namespace

Module::Module(std::span<const uint32_t> words, const std::map<uint32_t, uint64_t>& spec_values,
               bool follows_host_pointers)
    : named_(Load(words, spec_values, follows_host_pointers, ChecksOfNamed(words),
                  /*may_spend_iterations=*/true)),
      others_(named_) {
  const Settings& settings = Session::Get().settings();
  const std::span kept = words.first(settings.capture_folder.empty() ? 0 : words.size());
  original_ = std::make_shared<std::vector<uint32_t>>(kept.begin(), kept.end());
  for (const std::string& warning : translation().warnings) ReportWarning(warning);
  if (translation().spends_iterations) {
    plain_form_ = std::make_shared<PlainForm>(
        [words = std::vector(words.begin(), words.end()), spec_values, first = named_] {
          const DeviceModule plain = Load(words, spec_values, false, ChecksOfNamed(words));
          // Its constants then keep their addresses. A copy of its own would hold the same values.
          Handles::Of(plain)->ShareVariables(*Handles::Of(first));
          return Handles::Of(DeviceKernel(plain));
        });
  }

  const auto is_other = [&](const Kernel& kernel) { return !settings.AppliesTo(kernel.name); };
  if (std::ranges::none_of(translation().reflection.kernels, is_other) ||
      ChecksOfNamed(words) == Checks::kDefault) {
    return;
  }
  const DeviceModule others = Load(words, spec_values, follows_host_pointers, Checks::kDefault);
  if (Handles::Of(others)->ShareVariables(*Handles::Of(named_))) {
    others_ = others;
  } else {
    ReportWarning("--entry cannot narrow the checks within a module whose variables they change");
  }
}

ModuleKernel::ModuleKernel(const Module& module, const std::string& name)
    : is_named_(Session::Get().settings().AppliesTo(name)),
      kernel_(is_named_ ? module.named_ : module.others_, name),
      original_(module.original_),
      plain_form_(module.plain_form_) {}

}  // namespace clprintf2vk::hosted

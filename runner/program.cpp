#include <algorithm>
#include <utility>

#include "clprintf2vk/fail.h"
#include "clprintf2vk/run.h"

namespace clprintf2vk {
namespace {

size_t FindKernel(const Reflection& reflection, const std::string& entry) {
  if (entry.empty() && reflection.kernels.size() == 1) return 0;
  const auto found = std::ranges::find(reflection.kernels, entry, &Kernel::name);
  if (found != reflection.kernels.end()) return found - reflection.kernels.begin();
  const auto refused = std::ranges::find(reflection.refused, entry, &RefusedKernel::name);
  if (refused != reflection.refused.end()) throw Error(ErrorCode::kUnsupported, refused->reason);
  std::string names;
  for (const Kernel& kernel : reflection.kernels) names += "\n  kernel: " + kernel.name;
  if (entry.empty())
    Fail(ErrorCode::kSystem, "the module has several kernels, so one must be named{}", names);
  Fail(ErrorCode::kInvalidArgument, "the module has no kernel named '{}'{}", entry, names);
}

}  // namespace

Program::Program(std::span<const uint32_t> module, std::string entry, bool check)
    : Program(module, TranslateOptions{
                          .entry = std::move(entry), .check_bounds = check, .standalone = false}) {}

Program::Program(std::span<const uint32_t> module, TranslateOptions options)
    : options_(std::move(options)) {
  translation_ = Translate(module, options_);
  if (!translation_.was_translated) original_.assign(module.begin(), module.end());
  kernel_ = FindKernel(translation_.reflection, options_.entry);
  if (!options_.check_bounds || translation_.reflection.checked) return;
  if (kernel().is_shader) {
    Fail(ErrorCode::kSystem, "memory checks are for kernels, and '{}' is a Vulkan shader",
         kernel().name);
  }
  Fail(ErrorCode::kInvalidArgument,
       "memory checks are added during translation, and this module is already translated\n"
       "  note: check the original module or its source");
}

Program Program::Retranslate(TranslateOptions options) const {
  if (!has_original())
    Fail(ErrorCode::kInvalidArgument,
         "the module is already translated, and cannot be translated again");
  options.entry = kernel().name;
  return {original_, std::move(options)};
}

}  // namespace clprintf2vk

#include <utility>

#include "clprintf2vk/fail.h"
#include "clprintf2vk/run.h"
#include "runner/runtime/translated_module.h"

namespace clprintf2vk {

Program::Program(std::span<const uint32_t> module, std::string entry, bool check)
    : Program(module, TranslateOptions{
                          .entry = std::move(entry), .check_bounds = check, .standalone = false}) {
  if (check) runtime::RequireChecks(*translation_);
}

Program::Program(std::span<const uint32_t> module, TranslateOptions options)
    : options_(std::move(options)),
      translation_(std::make_shared<const Translation>(Translate(module, options_))),
      kernel_(runtime::FindKernel(translation_->reflection, options_.entry)) {
  if (!translation_->was_translated) original_.assign(module.begin(), module.end());
}

Program Program::Retranslate(TranslateOptions options) const {
  if (!has_original()) {
    Fail(ErrorCode::kInvalidArgument,
         "the module is already translated, and cannot be translated again");
  }
  options.entry = kernel().name;
  return {original_, std::move(options)};
}

}  // namespace clprintf2vk

#include "runner/runtime/translated_module.h"

#include <algorithm>

#include "clprintf2vk/fail.h"

namespace clprintf2vk::runtime {

void RequireChecks(const Translation& translation) {
  if (translation.reflection.checked || translation.reflection.checked_all) return;
  const Kernel& kernel = translation.reflection.kernels.front();
  if (kernel.is_shader) {
    Fail(ErrorCode::kInvalidArgument,
         "'{}' is a Vulkan shader, which only check_all checks, as it is translated", kernel.name);
  }
  Fail(ErrorCode::kInvalidArgument,
       "memory checks are added during translation, and this module is already translated\n"
       "  note: check the original module or its source");
}

void RequireSpecValues(const Translation& translation, const SpecValues& values) {
  const std::vector<SpecConstant>& constants = translation.reflection.spec_constants;
  for (const auto& [id, bits] : values) {
    const auto constant = std::ranges::find(constants, id, &SpecConstant::id);
    if (constant == constants.end()) {
      Fail(ErrorCode::kInvalidArgument, "the module has no specialization constant {}", id);
    }
    // A constant that sizes an array or initializes a variable can change only in translation.
    if (translation.was_translated && constant->frozen && constant->value != bits) {
      Fail(ErrorCode::kInvalidArgument,
           "specialization constant {} was fixed when the module was translated\n"
           "  note: run the original module",
           id);
    }
  }
}

size_t FindKernel(const Reflection& reflection, const std::string& name) {
  if (name.empty() && reflection.kernels.size() == 1) return 0;
  const auto found = std::ranges::find(reflection.kernels, name, &Kernel::name);
  if (found != reflection.kernels.end()) return found - reflection.kernels.begin();

  const auto refused = std::ranges::find(reflection.refused, name, &RefusedKernel::name);
  if (refused != reflection.refused.end()) throw Error(ErrorCode::kUnsupported, refused->reason);
  std::string names;
  for (const Kernel& kernel : reflection.kernels) names += "\n  kernel: " + kernel.name;
  if (name.empty()) {
    Fail(ErrorCode::kInvalidArgument, "the module has several kernels, so one must be named{}",
         names);
  }
  Fail(ErrorCode::kInvalidArgument, "the module has no kernel named '{}'{}", name, names);
}

Reflection TranslatedModule::ReflectionOf(size_t kernel) const {
  const Reflection& whole = reflection();
  return {.kernels = {whole.kernels[kernel]},
          .spec_constants = whole.spec_constants,
          .program_variables = whole.program_variables,
          .program_data_size = whole.program_data_size,
          .checked = whole.checked,
          .checked_all = whole.checked_all};
}

const KernelCode& TranslatedModule::Code(size_t kernel) const {
  const std::lock_guard lock(mutex_);
  return code_.try_emplace(kernel, translation_->module, reflection().kernels[kernel])
      .first->second;
}

const RecordDecoder& TranslatedModule::Decoder(bool work_items) const {
  const std::lock_guard lock(mutex_);
  return decoders_.try_emplace(work_items, reflection().sites, work_items).first->second;
}

}  // namespace clprintf2vk::runtime

#include "runner/opencl/executable.h"

#include <set>
#include <string_view>

#include "clprintf2vk/fail.h"

namespace clprintf2vk::opencl {

Executable::Executable(std::vector<uint32_t> module)
    : module_(std::move(module)),
      interface_(ReadInterface(module_)),
      slots_(interface_.kernels.size()) {
  for (const KernelSignature& signature : interface_.kernels) {
    if (signature.has_unresolved_import)
      Fail(ErrorCode::kInvalidModule, "kernel '{}': {}", signature.kernel.name, signature.refusal);
  }
}

const hosted::ModuleKernel& Executable::Translated(size_t kernel) {
  const KernelSignature& signature = interface_.kernels[kernel];
  const std::string& name = signature.kernel.name;
  Slot& slot = slots_[kernel];
  const std::lock_guard lock(slot.mutex);
  if (slot.kernel) return *slot.kernel;
  return slot.kernel.emplace(
      signature.shares_variables ? SharingModule() : hosted::Module(KeepKernels(module_, {name})),
      name);
}

const hosted::Module& Executable::SharingModule() {
  const std::lock_guard lock(sharing_mutex_);
  if (sharing_module_) return *sharing_module_;
  std::set<std::string_view> names;
  for (const KernelSignature& signature : interface_.kernels) {
    if (signature.shares_variables) names.insert(signature.kernel.name);
  }
  return sharing_module_.emplace(KeepKernels(module_, names));
}

}  // namespace clprintf2vk::opencl

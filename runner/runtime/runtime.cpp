// The handles of clprintf2vk/runtime.h.

#include "clprintf2vk/runtime.h"

#include "runner/runtime/resident_kernel.h"

namespace clprintf2vk {

Runtime::Runtime(const RuntimeOptions& options)
    : context_(vulkan::OpenContext(options, {.validation = options.validate})) {}

DeviceInfo Runtime::info() const { return context_->physical().Describe(); }

const Target& Runtime::target() const { return context_->physical().target(); }

DeviceBuffer::DeviceBuffer(const Runtime& runtime, uint64_t size) {
  // The handles have a count of their own, so that a module can tell that they are all gone while
  // launches that might have followed a stored pointer still hold the memory.
  const auto holder = std::make_shared<runtime::SharedBuffer>(
      NewClearedBuffer(runtime.context_, size, vulkan::Buffer::Placement::kDevice));
  buffer_ = {holder, holder->get()};
}

uint64_t DeviceBuffer::size() const { return buffer_->size(); }

DeviceModule::DeviceModule(const Runtime& runtime, std::span<const uint32_t> module,
                           const ModuleOptions& options) {
  auto translation =
      std::make_shared<const Translation>(Translate(module, {.entry = options.entry,
                                                             .spec_values = options.spec_values,
                                                             .check_bounds = options.check,
                                                             .standalone = false,
                                                             .target = runtime.target(),
                                                             .check_all = options.check_all}));
  if (options.check || options.check_all) runtime::RequireChecks(*translation);
  runtime::RequireSpecValues(*translation, options.spec_values);
  module_ = std::make_shared<runtime::ResidentModule>(
      runtime.context_,
      std::make_shared<runtime::TranslatedModule>(std::move(translation), options.spec_values));
}

const Translation& DeviceModule::translation() const { return module_->translated().translation(); }

DeviceKernel::DeviceKernel(const DeviceModule& module, const std::string& name)
    : kernel_(std::make_shared<runtime::ResidentKernel>(
          module.module_, runtime::FindKernel(module.translation().reflection, name))) {}

const Kernel& DeviceKernel::description() const { return kernel_->description(); }

}  // namespace clprintf2vk

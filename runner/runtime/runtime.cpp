// The handles of clprintf2vk/runtime.h.

#include "clprintf2vk/runtime.h"

#include <algorithm>
#include <thread>

#include "runner/runtime/handles.h"
#include "runner/runtime/resident_kernel.h"
#include "runner/runtime/transfers.h"

namespace clprintf2vk {
namespace {

using runtime::Handles;
using runtime::SharedBuffer;
using Placement = vulkan::Buffer::Placement;

constexpr uint32_t kTypicalGpuUnits = 64;

/// Handles have a count of their own, so that a module can tell that they are all gone while
/// launches that might have followed a stored pointer still hold the memory.
SharedBuffer NewHandle(SharedBuffer buffer) {
  const auto holder = std::make_shared<SharedBuffer>(std::move(buffer));
  return {holder, holder->get()};
}

}  // namespace

Runtime::Runtime(const RuntimeOptions& options)
    : context_(vulkan::OpenContext(options, {.validation = options.validate})) {}

DeviceInfo Runtime::info() const { return context_->physical().Describe(); }

const Target& Runtime::target() const { return context_->physical().target(); }

DeviceLimits Runtime::limits() const {
  const vulkan::PhysicalDevice& device = context_->physical();
  const VkPhysicalDeviceLimits& limits = device.limits();
  return {.vendor_id = device.vendor_id(),
          .device_id = device.device_id(),
          .compute_units = device.is_cpu() ? std::max(std::thread::hardware_concurrency(), 1U)
                                           : kTypicalGpuUnits,
          .subgroup_size = device.subgroup_size(),
          .max_group_items =
              std::min(limits.maxComputeWorkGroupInvocations, limits.maxComputeWorkGroupSize[0]),
          .local_memory_bytes = limits.maxComputeSharedMemorySize,
          .memory_bytes = device.LargestHeap(),
          .max_buffer_bytes = std::min(device.max_allocation(), device.LargestHeap()),
          .shares_host_memory = device.shares_host_memory()};
}

DeviceBuffer::DeviceBuffer(const Runtime& runtime, uint64_t size, Memory memory)
    : buffer_(NewHandle(
          NewClearedBuffer(Handles::Of(runtime), size,
                           memory == Memory::kHost ? Placement::kHost : Placement::kDevice))) {}

DeviceBuffer DeviceBuffer::Part(uint64_t offset, uint64_t size) const {
  runtime::RequireInside(*Handles::Of(*this), offset, size);
  return DeviceBuffer(NewHandle(std::make_shared<vulkan::Buffer>(buffer_, offset, size)));
}

uint64_t DeviceBuffer::size() const { return Handles::Of(*this)->size(); }

std::span<std::byte> DeviceBuffer::mapped() const { return Handles::Of(*this)->mapped(); }

uint64_t DeviceBuffer::address() const {
  Handles::Of(*this)->context().addresses().Add(buffer_->whole() ? buffer_->whole() : buffer_);
  return buffer_->host_address();
}

std::optional<DevicePointer> FindAddress(const Runtime& runtime, uint64_t address) {
  const SharedBuffer buffer = Handles::Of(runtime)->addresses().Find(address);
  if (!buffer) return std::nullopt;
  return DevicePointer{Handles::Wrap(buffer), address - buffer->host_address()};
}

DeviceModule::DeviceModule(const Runtime& runtime, std::span<const uint32_t> module,
                           const ModuleOptions& options) {
  auto translation = std::make_shared<const Translation>(
      Translate(module, {.entry = options.entry,
                         .spec_values = options.spec_values,
                         .check_bounds = options.check,
                         .standalone = false,
                         .target = runtime.target(),
                         .may_spend_iterations = options.may_spend_iterations,
                         .check_all = options.check_all,
                         .host_addresses = options.host_addresses}));
  if (options.check || options.check_all) runtime::RequireChecks(*translation);
  runtime::RequireSpecValues(*translation, options.spec_values);
  module_ = std::make_shared<runtime::ResidentModule>(
      Handles::Of(runtime),
      std::make_shared<runtime::TranslatedModule>(std::move(translation), options.spec_values));
}

const Translation& DeviceModule::translation() const {
  return Handles::Of(*this)->translated().translation();
}

std::optional<DeviceBuffer> DeviceModule::FindVariable(std::string_view name) const {
  const std::vector<ProgramVariable>& variables = translation().reflection.program_variables;
  const auto found = std::ranges::find(variables, name, &ProgramVariable::name);
  if (found == variables.end()) return std::nullopt;
  return Handles::Wrap(NewHandle(module_->Variable(found - variables.begin())));
}

DeviceKernel::DeviceKernel(const DeviceModule& module, const std::string& name)
    : kernel_(std::make_shared<runtime::ResidentKernel>(
          Handles::Of(module), runtime::FindKernel(module.translation().reflection, name))) {}

const Kernel& DeviceKernel::description() const { return Handles::Of(*this)->description(); }

}  // namespace clprintf2vk

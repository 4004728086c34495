#pragma once

#include <memory>
#include <mutex>
#include <variant>
#include <vector>

#include "runner/opencl/memory.h"
#include "runner/opencl/program.h"

namespace clprintf2vk::opencl {

class KernelObject : public Object<KernelObject, _cl_kernel, CL_INVALID_KERNEL> {
 public:
  /// The arguments as they are now.
  struct Arguments {
    std::vector<DeviceArgument> values;
    std::vector<std::shared_ptr<Memory>> owners;
  };

  KernelObject(std::shared_ptr<Program> program, std::shared_ptr<const Program::Built> built,
               size_t index);
  std::shared_ptr<KernelObject> Clone() const;

  Answer Info(cl_kernel_info name) const;
  const std::shared_ptr<Context>& context() const { return program_->context(); }
  const KernelSignature& signature() const {
    return built_->executable->interface().kernels[index_];
  }
  const Binary& binary() const { return built_->binary; }
  const hosted::ModuleKernel& Translated() const { return built_->executable->Translated(index_); }

  void SetArgument(cl_uint index, size_t size, const void* value);
  void SetPointer(cl_uint index, const void* pointer);
  /// Refuses unless all are set.
  Arguments CurrentArguments() const;
  /// Of the local arguments that are set.
  uint64_t LocalArgumentBytes() const;

 private:
  /// Setting an argument does not keep its memory alive.
  struct UnifiedPointer {
    uint64_t address = 0;
  };
  using Argument =
      std::variant<std::monostate, DeviceArgument, std::weak_ptr<Memory>, UnifiedPointer>;

  const Parameter& ParameterAt(cl_uint index) const;
  Argument ArgumentFor(const Parameter& parameter, size_t size, const void* value) const;
  void Set(cl_uint index, Argument argument);

  std::shared_ptr<Program> program_;
  std::shared_ptr<const Program::Built> built_;
  size_t index_;

  mutable std::mutex mutex_;
  std::vector<Argument> arguments_;
  mutable bool has_told_of_stray_pointer_ = false;
  mutable bool has_told_of_mapping_ = false;
};

}  // namespace clprintf2vk::opencl

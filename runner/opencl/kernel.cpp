// Making kernels, and setting their arguments.

#include "runner/opencl/kernel.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <string>
#include <utility>

#include "clprintf2vk/faults.h"
#include "runner/opencl/device.h"
#include "runner/opencl/sampler.h"

namespace clprintf2vk::opencl {
namespace {

/// The handle that `value` points to, which need not be aligned.
template <typename Handle>
Handle HandleAt(const void* value, size_t size) {
  Require(size == sizeof(void*), CL_INVALID_ARG_SIZE);
  Handle handle = nullptr;
  if (value != nullptr) std::memcpy(static_cast<void*>(&handle), value, size);
  return handle;
}

cl_mem_object_type MemoryTypeOf(const ImageType& image) {
  switch (image.dimensions) {
    case ImageType::Dimensions::k1D:
      return image.is_arrayed ? CL_MEM_OBJECT_IMAGE1D_ARRAY : CL_MEM_OBJECT_IMAGE1D;
    case ImageType::Dimensions::k2D:
      return image.is_arrayed ? CL_MEM_OBJECT_IMAGE2D_ARRAY : CL_MEM_OBJECT_IMAGE2D;
    case ImageType::Dimensions::k3D: return CL_MEM_OBJECT_IMAGE3D;
    default: return CL_MEM_OBJECT_IMAGE1D_BUFFER;
  }
}

void CheckImage(const Memory& memory, const ImageType& wanted) {
  Require(memory.image().has_value(), CL_INVALID_MEM_OBJECT);
  const cl_mem_flags forbidding =
      (wanted.access != ImageType::Access::kWrite ? CL_MEM_WRITE_ONLY : 0) |
      (wanted.access != ImageType::Access::kRead ? CL_MEM_READ_ONLY : 0);
  Require(memory.image()->type == MemoryTypeOf(wanted) &&
              (memory.description().flags & forbidding) == 0,
          CL_INVALID_ARG_VALUE);
}

std::string NameOfArgument(const Kernel& kernel, size_t index) {
  return fmt::format("{} of kernel '{}'", ArgumentName(kernel, index), kernel.name);
}

cl_kernel NewKernel(const std::shared_ptr<Program>& program,
                    const std::shared_ptr<const Program::Built>& built, size_t index) {
  return std::make_shared<KernelObject>(program, built, index)->Share();
}

}  // namespace

KernelObject::KernelObject(std::shared_ptr<Program> program,
                           std::shared_ptr<const Program::Built> built, size_t index)
    : program_(std::move(program)),
      built_(std::move(built)),
      index_(index),
      arguments_(signature().kernel.parameters.size()) {}

std::shared_ptr<KernelObject> KernelObject::Clone() const {
  auto clone = std::make_shared<KernelObject>(program_, built_, index_);
  const std::lock_guard lock(mutex_);
  clone->arguments_ = arguments_;
  return clone;
}

const Parameter& KernelObject::ParameterAt(cl_uint index) const {
  // Its list of parameters may then stop short.
  if (!signature().refusal.empty()) Translated();
  Require(index < arguments_.size(), CL_INVALID_ARG_INDEX);
  return signature().kernel.parameters[index];
}

KernelObject::Argument KernelObject::ArgumentFor(const Parameter& parameter, size_t size,
                                                 const void* value) const {
  switch (parameter.kind) {
    case Parameter::Kind::kValue: {
      Require(value != nullptr, CL_INVALID_ARG_VALUE);
      Require(size == parameter.size, CL_INVALID_ARG_SIZE);
      const auto* const bytes = static_cast<const std::byte*>(value);
      return DeviceValue{{bytes, bytes + size}, {}};
    }
    case Parameter::Kind::kLocal:
      Require(value == nullptr, CL_INVALID_ARG_VALUE);
      Require(size > 0, CL_INVALID_ARG_SIZE);
      return LocalArgument{size};
    case Parameter::Kind::kSampler: {
      Require(value != nullptr, CL_INVALID_ARG_VALUE);
      const auto sampler = SamplerObject::From(HandleAt<cl_sampler>(value, size));
      Require(sampler->context() == context(), CL_INVALID_SAMPLER);
      return sampler->modes();
    }
    default: break;
  }
  Require(value != nullptr || !parameter.image, CL_INVALID_ARG_VALUE);
  const auto handle = HandleAt<cl_mem>(value, size);
  if (handle == nullptr && !parameter.image) return NullArgument{};
  const std::shared_ptr<Memory> memory = Memory::From(handle);
  Require(memory->description().context == context(), CL_INVALID_MEM_OBJECT);
  if (parameter.image) CheckImage(*memory, *parameter.image);
  Require(parameter.image || !memory->image(), CL_INVALID_MEM_OBJECT);
  return std::weak_ptr(memory);
}

void KernelObject::Set(cl_uint index, Argument argument) {
  const std::lock_guard lock(mutex_);
  arguments_[index] = std::move(argument);
}

void KernelObject::SetArgument(cl_uint index, size_t size, const void* value) {
  Set(index, ArgumentFor(ParameterAt(index), size, value));
}

void KernelObject::SetPointer(cl_uint index, const void* pointer) {
  Require(ParameterAt(index).kind == Parameter::Kind::kBuffer, CL_INVALID_ARG_VALUE);
  Set(index, UnifiedPointer{AddressOf(pointer)});
}

KernelObject::Arguments KernelObject::CurrentArguments() const {
  Arguments current;
  current.values.reserve(arguments_.size());
  const std::lock_guard lock(mutex_);
  for (const Argument& argument : arguments_) {
    Require(!std::holds_alternative<std::monostate>(argument), CL_INVALID_KERNEL_ARGS);
    if (const auto* plain = std::get_if<DeviceArgument>(&argument)) {
      current.values.push_back(*plain);
    } else if (const auto* pointer = std::get_if<UnifiedPointer>(&argument)) {
      const auto place = FindAddress(hosted::Session::Get().runtime(), pointer->address);
      if (!place && pointer->address != 0 && !std::exchange(has_told_of_stray_pointer_, true)) {
        hosted::ReportWarning(
            NameOfArgument(signature().kernel, current.values.size()) +
            " points into no live allocation of the context, so the kernel gets null");
      }
      current.values.push_back(place ? DeviceArgument(*place) : NullArgument{});
    } else if (const auto memory = std::get<std::weak_ptr<Memory>>(argument).lock()) {
      // Only a warning, because the kernel may keep to another part of it.
      if (Device::Get().checks == hosted::Checks::kAll && memory->IsMappedForWriting() &&
          !std::exchange(has_told_of_mapping_, true)) {
        hosted::ReportWarning(NameOfArgument(signature().kernel, current.values.size()) +
                              " is still mapped for writing");
      }
      current.values.push_back(
          memory->image() ? DeviceArgument(DeviceImage{memory->storage(), memory->image()->shape})
                          : memory->storage());
      current.owners.push_back(memory);
    } else {
      Refuse(CL_INVALID_KERNEL_ARGS, NameOfArgument(signature().kernel, current.values.size()) +
                                         " was released after it had been set");
    }
  }
  return current;
}

uint64_t KernelObject::LocalArgumentBytes() const {
  uint64_t bytes = 0;
  const std::lock_guard lock(mutex_);
  for (const Argument& argument : arguments_) {
    if (const auto* local = std::get_if<LocalArgument>(std::get_if<DeviceArgument>(&argument)))
      bytes += local->size;
  }
  return bytes;
}

extern "C" {

cl_kernel clCreateKernel(cl_program program, const char* kernel_name, cl_int* errcode_ret) {
  return Guard(errcode_ret, [&] {
    const auto owner = Program::From(program);
    Require(kernel_name != nullptr, CL_INVALID_VALUE);
    const auto built = owner->Attach();
    const std::vector<KernelSignature>& kernels = built->executable->interface().kernels;
    const auto found = std::ranges::find_if(
        kernels, [&](const KernelSignature& other) { return other.kernel.name == kernel_name; });
    Require(found != kernels.end(), CL_INVALID_KERNEL_NAME);
    return NewKernel(owner, built, found - kernels.begin());
  });
}

cl_int clCreateKernelsInProgram(cl_program program, cl_uint num_kernels, cl_kernel* kernels,
                                cl_uint* num_kernels_ret) {
  return Guard([&] {
    const auto owner = Program::From(program);
    const auto built = owner->Attach();
    const size_t count = built->executable->interface().kernels.size();
    Require(kernels == nullptr || num_kernels >= count, CL_INVALID_VALUE);
    for (size_t i = 0; kernels != nullptr && i < count; ++i)
      kernels[i] = NewKernel(owner, built, i);
    Store(num_kernels_ret, count);
  });
}

cl_kernel clCloneKernel(cl_kernel source_kernel, cl_int* errcode_ret) {
  return Guard(errcode_ret, [&] { return KernelObject::From(source_kernel)->Clone()->Share(); });
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint arg_index, size_t arg_size, const void* arg_value) {
  return Guard([&] { KernelObject::From(kernel)->SetArgument(arg_index, arg_size, arg_value); });
}

cl_int clSetKernelArgMemPointerINTEL(cl_kernel kernel, cl_uint arg_index, const void* arg_value) {
  return Guard([&] { KernelObject::From(kernel)->SetPointer(arg_index, arg_value); });
}

/// Every launch may reach all unified memory, so there is nothing to remember.
cl_int clSetKernelExecInfo(cl_kernel kernel, cl_kernel_exec_info param_name,
                           size_t param_value_size, const void* param_value) {
  return Guard([&] {
    KernelObject::From(kernel);
    switch (param_name) {
      case CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL:
      case CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL:
        Require(Device::Get().limits.shares_host_memory, CL_INVALID_OPERATION);
        [[fallthrough]];
      case CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL:
        return Require(param_value != nullptr && param_value_size == sizeof(cl_bool),
                       CL_INVALID_VALUE);
      case CL_KERNEL_EXEC_INFO_SVM_PTRS:
        Require(Device::Get().limits.shares_host_memory, CL_INVALID_OPERATION);
        [[fallthrough]];
      case CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL:
        return Require((param_value != nullptr || param_value_size == 0) &&
                           param_value_size % sizeof(void*) == 0,
                       CL_INVALID_VALUE);
      case CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM:
        Require(param_value != nullptr && param_value_size == sizeof(cl_bool), CL_INVALID_VALUE);
        return Require(Device::Get().limits.shares_host_memory &&
                           *static_cast<const cl_bool*>(param_value) == CL_FALSE,
                       CL_INVALID_OPERATION);
      default: Refuse(CL_INVALID_VALUE);
    }
  });
}

cl_int clRetainKernel(cl_kernel kernel) { return KernelObject::Retain(kernel); }

cl_int clReleaseKernel(cl_kernel kernel) { return KernelObject::Release(kernel); }

cl_int clGetKernelInfo(cl_kernel kernel, cl_kernel_info param_name, size_t param_value_size,
                       void* param_value, size_t* param_value_size_ret) {
  return KernelObject::Query(kernel, param_name,
                             {param_value_size, param_value, param_value_size_ret});
}

}  // extern "C"

}  // namespace clprintf2vk::opencl

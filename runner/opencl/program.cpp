// Making programs, and asking about them.

#include "runner/opencl/program.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "clprintf2vk/translate.h"
#include "runner/opencl/device.h"

namespace clprintf2vk::opencl {
namespace {

const ModuleInterface& InterfaceOf(const Program::Built& built) {
  Require(built.executable != nullptr, CL_INVALID_PROGRAM_EXECUTABLE);
  return built.executable->interface();
}

std::string KernelNamesOf(const ModuleInterface& interface) {
  std::string names;
  for (const KernelSignature& signature : interface.kernels)
    names += (names.empty() ? "" : ";") + signature.kernel.name;
  return names;
}

Binary LoadBinary(const unsigned char* bytes, size_t length) {
  Require(bytes != nullptr && length > 0, CL_INVALID_VALUE);
  try {
    return Decode(std::as_bytes(std::span(bytes, length)));
  } catch (const Error& error) {
    Refuse(CL_INVALID_BINARY,
           fmt::format("a program's binary is refused, because {}", error.what()));
  }
}

}  // namespace

Program::Program(std::shared_ptr<Context> context, Origin origin)
    : context_(std::move(context)), origin_(std::move(origin)) {
  if (!origin_.il.empty()) spec_constants_ = ReadInterface(origin_.il).spec_constants;
  Built loaded{.binary = origin_.binary};
  // Other drivers let a program make kernels from such a binary before it is built.
  if (loaded.binary.type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE)
    loaded.executable = std::make_shared<Executable>(loaded.binary.module);
  built_ = std::make_shared<Built>(std::move(loaded));
}

std::shared_ptr<const Program::Built> Program::built() const {
  const std::lock_guard lock(mutex_);
  return built_;
}

std::shared_ptr<const Program::Built> Program::Attach() {
  const std::lock_guard lock(mutex_);
  Require(built_->executable != nullptr, CL_INVALID_PROGRAM_EXECUTABLE);
  if (auto attached = attached_.lock()) return attached;
  // It has a count of its own, which only kernels add to.
  const std::shared_ptr<const Built> attached(std::make_shared<decltype(built_)>(built_),
                                              built_.get());
  attached_ = attached;
  return attached;
}

Answer Program::Info(cl_program_info name) const {
  switch (name) {
    case CL_PROGRAM_REFERENCE_COUNT: return ReferenceCount();
    case CL_PROGRAM_CONTEXT: return Pointer(context_->handle());
    case CL_PROGRAM_NUM_DEVICES: return Uint(1);
    case CL_PROGRAM_DEVICES: return Pointer(&Device::Get());
    case CL_PROGRAM_SOURCE: return Text(origin_.source.value_or(""));
    case CL_PROGRAM_IL: return List(origin_.il);
    case CL_PROGRAM_BINARY_SIZES: return Size(EncodedSize(built()->binary));
    case CL_PROGRAM_NUM_KERNELS: return Size(InterfaceOf(*built()).kernels.size());
    case CL_PROGRAM_KERNEL_NAMES: return Text(KernelNamesOf(InterfaceOf(*built())));
    case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
    case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT: InterfaceOf(*built()); return Bool(false);
    default: Refuse(CL_INVALID_VALUE);
  }
}

void Program::SendBinaries(const Reply& reply) const {
  std::byte* place = nullptr;
  if (reply.value != nullptr && reply.room >= sizeof(place))
    place = *static_cast<std::byte**>(reply.value);
  reply.Send(Pointer(place));
  if (place != nullptr) Encode(built()->binary, place);
}

Answer Program::BuildInfo(cl_program_build_info name) const {
  const std::shared_ptr<const Built> last = built();
  switch (name) {
    case CL_PROGRAM_BUILD_STATUS: return One(last->status);
    case CL_PROGRAM_BUILD_OPTIONS: return Text(last->options);
    case CL_PROGRAM_BUILD_LOG: return Text(last->log);
    case CL_PROGRAM_BINARY_TYPE: return Uint(last->binary.type);
    case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE:
      return Size(last->executable ? last->executable->interface().variable_bytes : 0);
    default: Refuse(CL_INVALID_VALUE);
  }
}

void Program::SetSpecConstant(cl_uint id, size_t size, const void* value) {
  Require(!origin_.il.empty(), CL_INVALID_PROGRAM);
  const auto constant = std::ranges::find(spec_constants_, id, &SpecConstant::id);
  Require(constant != spec_constants_.end(), CL_INVALID_SPEC_ID);
  Require(value != nullptr && size == (constant->bits + 7) / 8, CL_INVALID_VALUE);
  uint64_t bits = 0;
  std::memcpy(&bits, value, size);
  const std::lock_guard lock(mutex_);
  spec_values_[id] = bits;
}

extern "C" {

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** strings,
                                     const size_t* lengths, cl_int* errcode_ret) {
  return Guard(errcode_ret, [&] {
    const auto owner = Context::From(context);
    Require(count > 0 && strings != nullptr, CL_INVALID_VALUE);
    std::string source;
    for (cl_uint i = 0; i < count; ++i) {
      Require(strings[i] != nullptr, CL_INVALID_VALUE);
      // A length often counts the final zero.
      source.append(strings[i], lengths != nullptr && lengths[i] != 0
                                    ? strnlen(strings[i], lengths[i])
                                    : std::strlen(strings[i]));
    }
    return std::make_shared<Program>(owner, Program::Origin{.source = std::move(source)})->Share();
  });
}

cl_program clCreateProgramWithIL(cl_context context, const void* il, size_t length,
                                 cl_int* errcode_ret) {
  return Guard(errcode_ret, [&] {
    const auto owner = Context::From(context);
    Require(il != nullptr && length > 0, CL_INVALID_VALUE);
    try {
      return std::make_shared<Program>(
                 owner,
                 Program::Origin{.il = LoadWords({static_cast<const std::byte*>(il), length})})
          ->Share();
    } catch (const Error& error) {
      Refuse(CL_INVALID_VALUE, fmt::format("clCreateProgramWithIL: {}", error.what()));
    }
  });
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint num_devices,
                                     const cl_device_id* device_list, const size_t* lengths,
                                     const unsigned char** binaries, cl_int* binary_status,
                                     cl_int* errcode_ret) {
  return Guard(errcode_ret, [&] {
    const auto owner = Context::From(context);
    Require(num_devices > 0 && device_list != nullptr, CL_INVALID_VALUE);
    for (cl_device_id device : std::span(device_list, num_devices)) Device::From(device);
    Require(lengths != nullptr && binaries != nullptr, CL_INVALID_VALUE);
    Program::Origin origin;
    cl_int failure = CL_SUCCESS;
    for (cl_uint i = 0; i < num_devices; ++i) {
      const cl_int status = Guard([&] { origin.binary = LoadBinary(binaries[i], lengths[i]); });
      if (binary_status != nullptr) binary_status[i] = status;
      if (status != CL_SUCCESS) failure = status;
    }
    Require(failure == CL_SUCCESS, failure);
    return std::make_shared<Program>(owner, std::move(origin))->Share();
  });
}

cl_int clSetProgramSpecializationConstant(cl_program program, cl_uint spec_id, size_t spec_size,
                                          const void* spec_value) {
  return Guard([&] { Program::From(program)->SetSpecConstant(spec_id, spec_size, spec_value); });
}

cl_int clRetainProgram(cl_program program) { return Program::Retain(program); }

cl_int clReleaseProgram(cl_program program) { return Program::Release(program); }

cl_int clGetProgramInfo(cl_program program, cl_program_info param_name, size_t param_value_size,
                        void* param_value, size_t* param_value_size_ret) {
  const Reply reply{param_value_size, param_value, param_value_size_ret};
  if (param_name != CL_PROGRAM_BINARIES) return Program::Query(program, param_name, reply);
  return Guard([&] { Program::From(program)->SendBinaries(reply); });
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device,
                             cl_program_build_info param_name, size_t param_value_size,
                             void* param_value, size_t* param_value_size_ret) {
  return Guard([&] {
    const auto found = Program::From(program);
    Device::From(device);
    Reply{param_value_size, param_value, param_value_size_ret}.Send(found->BuildInfo(param_name));
  });
}

}  // extern "C"

}  // namespace clprintf2vk::opencl

// Asking about a kernel, its parameters and its groups.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "runner/opencl/device.h"
#include "runner/opencl/kernel.h"

namespace clprintf2vk::opencl {
namespace {

std::string AttributesOf(const KernelSignature& signature) {
  std::vector<std::string> attributes;
  if (const auto& size = signature.kernel.required_local_size)
    attributes.push_back(fmt::format("reqd_work_group_size({})", fmt::join(*size, ",")));
  if (const auto& size = signature.local_size_hint)
    attributes.push_back(fmt::format("work_group_size_hint({})", fmt::join(*size, ",")));
  if (!signature.vector_type_hint.empty())
    attributes.push_back(fmt::format("vec_type_hint({})", signature.vector_type_hint));
  if (const auto& size = signature.kernel.required_subgroup_size)
    attributes.push_back(fmt::format("intel_reqd_sub_group_size({})", *size));
  return fmt::to_string(fmt::join(attributes, " "));
}

cl_kernel_arg_address_qualifier AddressQualifierOf(const Parameter& parameter,
                                                   const ParameterDeclaration& declaration) {
  if (parameter.kind == Parameter::Kind::kLocal) return CL_KERNEL_ARG_ADDRESS_LOCAL;
  if (declaration.is_constant) return CL_KERNEL_ARG_ADDRESS_CONSTANT;
  return parameter.kind == Parameter::Kind::kBuffer || parameter.image
             ? CL_KERNEL_ARG_ADDRESS_GLOBAL
             : CL_KERNEL_ARG_ADDRESS_PRIVATE;
}

cl_kernel_arg_access_qualifier AccessQualifierOf(const Parameter& parameter) {
  if (!parameter.image) return CL_KERNEL_ARG_ACCESS_NONE;
  switch (parameter.image->access) {
    case ImageType::Access::kRead: return CL_KERNEL_ARG_ACCESS_READ_ONLY;
    case ImageType::Access::kWrite: return CL_KERNEL_ARG_ACCESS_WRITE_ONLY;
    default: return CL_KERNEL_ARG_ACCESS_READ_WRITE;
  }
}

cl_kernel_arg_type_qualifier TypeQualifiersOf(const ParameterDeclaration& declaration) {
  const auto has = [&](const char* word) {
    return declaration.qualifiers.find(word) != std::string::npos;
  };
  return (has("const") || declaration.is_constant ? CL_KERNEL_ARG_TYPE_CONST : 0) |
         (has("restrict") ? CL_KERNEL_ARG_TYPE_RESTRICT : 0) |
         (has("volatile") ? CL_KERNEL_ARG_TYPE_VOLATILE : 0);
}

/// Without the declaration, the translator's description serves, less its address space or access.
std::string_view TypeNameOf(const Parameter& parameter, const ParameterDeclaration& declaration) {
  if (!declaration.type.empty()) return declaration.type;
  const std::string_view type = parameter.type;
  return parameter.kind == Parameter::Kind::kValue ? type : type.substr(type.find(' ') + 1);
}

Answer ArgumentInfo(const KernelObject& kernel, cl_uint index, cl_kernel_arg_info name) {
  const KernelSignature& signature = kernel.signature();
  Require(index < signature.kernel.parameters.size(), CL_INVALID_ARG_INDEX);
  const Parameter& parameter = signature.kernel.parameters[index];
  const ParameterDeclaration& declaration = signature.declarations[index];
  switch (name) {
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER: return Uint(AddressQualifierOf(parameter, declaration));
    case CL_KERNEL_ARG_ACCESS_QUALIFIER: return Uint(AccessQualifierOf(parameter));
    case CL_KERNEL_ARG_TYPE_NAME: return Text(TypeNameOf(parameter, declaration));
    case CL_KERNEL_ARG_TYPE_QUALIFIER: return Ulong(TypeQualifiersOf(declaration));
    case CL_KERNEL_ARG_NAME:
      Require(!parameter.name.empty() && !kernel.binary().hides_argument_names,
              CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
      return Text(parameter.name);
    default: Refuse(CL_INVALID_VALUE);
  }
}

std::array<size_t, 3> RequiredSizeOf(const Kernel& kernel) {
  const auto [x, y, z] = kernel.required_local_size.value_or(std::array<uint32_t, 3>{});
  return {x, y, z};
}

size_t LargestGroupOf(const Kernel& kernel) {
  const auto [x, y, z] = RequiredSizeOf(kernel);
  const size_t limit = Device::Get().limits.max_group_items;
  return x != 0 ? std::min(x * y * z, limit) : limit;
}

Answer GroupInfo(const KernelObject& object, cl_kernel_work_group_info name) {
  const Kernel& kernel = object.signature().kernel;
  switch (name) {
    case CL_KERNEL_WORK_GROUP_SIZE: return Size(LargestGroupOf(kernel));
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE: return List(RequiredSizeOf(kernel));
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
      return Size(Device::Get().limits.subgroup_size);
    case CL_KERNEL_LOCAL_MEM_SIZE: {
      const Kernel& translated = object.Translated().description();
      return Ulong(translated.local_memory_size +
                   translated.local_memory_per_item * LargestGroupOf(kernel) +
                   object.LocalArgumentBytes());
    }
    // Vulkan does not tell.
    case CL_KERNEL_PRIVATE_MEM_SIZE:
    case CL_KERNEL_SPILL_MEM_SIZE_INTEL: return Ulong(0);
    default: Refuse(CL_INVALID_VALUE);
  }
}

/// The work-items in a group of the local size that a query is about.
size_t ItemsOf(const void* input, size_t bytes) {
  Require(
      input != nullptr && bytes > 0 && bytes <= 3 * sizeof(size_t) && bytes % sizeof(size_t) == 0,
      CL_INVALID_VALUE);
  std::array<size_t, 3> local{1, 1, 1};
  std::memcpy(local.data(), input, bytes);
  return local[0] * local[1] * local[2];
}

Answer SubgroupInfo(const Kernel& kernel, cl_kernel_sub_group_info name, const void* input,
                    size_t input_bytes, size_t room) {
  const Device& device = Device::Get();
  Require(device.has_subgroups, CL_INVALID_OPERATION);
  const size_t size = kernel.required_subgroup_size.value_or(device.limits.subgroup_size);
  const auto count_in = [&](size_t items) { return (items + size - 1) / size; };
  switch (name) {
    case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE: ItemsOf(input, input_bytes); return Size(size);
    case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE: return Size(count_in(ItemsOf(input, input_bytes)));
    case CL_KERNEL_MAX_NUM_SUB_GROUPS: return Size(count_in(LargestGroupOf(kernel)));
    case CL_KERNEL_COMPILE_NUM_SUB_GROUPS: return Size(0);
    case CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL:
      return Size(kernel.required_subgroup_size.value_or(0));
    case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT: {
      Require(input_bytes == sizeof(size_t), CL_INVALID_VALUE);
      const size_t count = ItemsOf(input, input_bytes);
      const size_t most = count_in(LargestGroupOf(kernel));
      std::array<size_t, 3> local{};
      if (kernel.required_local_size) {
        if (count == most) local = RequiredSizeOf(kernel);
      } else if (count > 0 && count <= most) {
        local = {count * size, 1, 1};
      }
      // The room says how many dimensions are wanted.
      return List(std::span(local).first(
          room >= sizeof(size_t) ? std::min(room / sizeof(size_t), local.size()) : local.size()));
    }
    default: Refuse(CL_INVALID_VALUE);
  }
}

}  // namespace

Answer KernelObject::Info(cl_kernel_info name) const {
  switch (name) {
    case CL_KERNEL_FUNCTION_NAME: return Text(signature().kernel.name);
    case CL_KERNEL_NUM_ARGS: return Uint(arguments_.size());
    case CL_KERNEL_REFERENCE_COUNT: return ReferenceCount();
    case CL_KERNEL_CONTEXT: return Pointer(context()->handle());
    case CL_KERNEL_PROGRAM: return Pointer(program_->handle());
    case CL_KERNEL_ATTRIBUTES:
      return Text(program_->origin().source ? AttributesOf(signature()) : "");
    default: Refuse(CL_INVALID_VALUE);
  }
}

extern "C" {

cl_int clGetKernelArgInfo(cl_kernel kernel, cl_uint arg_indx, cl_kernel_arg_info param_name,
                          size_t param_value_size, void* param_value,
                          size_t* param_value_size_ret) {
  return Guard([&] {
    Reply{param_value_size, param_value, param_value_size_ret}.Send(
        ArgumentInfo(*KernelObject::From(kernel), arg_indx, param_name));
  });
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                cl_kernel_work_group_info param_name, size_t param_value_size,
                                void* param_value, size_t* param_value_size_ret) {
  return Guard([&] {
    const auto found = KernelObject::From(kernel);
    if (device != nullptr) Device::From(device);
    Reply{param_value_size, param_value, param_value_size_ret}.Send(GroupInfo(*found, param_name));
  });
}

cl_int clGetKernelSubGroupInfo(cl_kernel kernel, cl_device_id device,
                               cl_kernel_sub_group_info param_name, size_t input_value_size,
                               const void* input_value, size_t param_value_size, void* param_value,
                               size_t* param_value_size_ret) {
  return Guard([&] {
    const auto found = KernelObject::From(kernel);
    if (device != nullptr) Device::From(device);
    Reply{param_value_size, param_value, param_value_size_ret}.Send(SubgroupInfo(
        found->signature().kernel, param_name, input_value, input_value_size, param_value_size));
  });
}

}  // extern "C"

}  // namespace clprintf2vk::opencl

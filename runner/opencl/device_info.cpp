// Everything that the device says about itself.

#include <fmt/format.h>

#include <array>
#include <vector>

#include "runner/compile/source.h"
#include "runner/opencl/device.h"
#include "runner/opencl/platform.h"

namespace clprintf2vk::opencl {
namespace {

constexpr cl_version kFirst = CL_MAKE_VERSION(1, 0, 0);

constexpr cl_name_version kExtensions[] = {
    {kFirst, "cl_khr_byte_addressable_store"},
    {kFirst, "cl_khr_global_int32_base_atomics"},
    {kFirst, "cl_khr_global_int32_extended_atomics"},
    {kFirst, "cl_khr_local_int32_base_atomics"},
    {kFirst, "cl_khr_local_int32_extended_atomics"},
    {kFirst, "cl_khr_int64_base_atomics"},
    {kFirst, "cl_khr_int64_extended_atomics"},
    {kFirst, "cl_khr_fp16"},
    {kFirst, "cl_khr_fp64"},
    {kFirst, "cl_khr_3d_image_writes"},
    {kFirst, "cl_khr_depth_images"},
    {kFirst, "cl_khr_srgb_image_writes"},
    {kFirst, "cl_khr_extended_bit_ops"},
    {kFirst, "cl_khr_spirv_linkonce_odr"},
    {kFirst, "cl_khr_spirv_no_integer_wrap_decoration"},
};

/// cl_khr_subgroups itself promises that each subgroup makes progress, which Vulkan does not.
constexpr cl_name_version kSubgroupExtensions[] = {
    {kFirst, "cl_khr_subgroup_ballot"},
    {kFirst, "cl_khr_subgroup_clustered_reduce"},
    {kFirst, "cl_khr_subgroup_extended_types"},
    {kFirst, "cl_khr_subgroup_non_uniform_arithmetic"},
    {kFirst, "cl_khr_subgroup_non_uniform_vote"},
    {kFirst, "cl_khr_subgroup_rotate"},
    {kFirst, "cl_khr_subgroup_shuffle"},
    {kFirst, "cl_khr_subgroup_shuffle_relative"},
    {kFirst, "cl_intel_required_subgroup_size"},
};

constexpr cl_name_version kFeatures[] = {
    {kOpenClVersion, "__opencl_c_3d_image_writes"},
    {kOpenClVersion, "__opencl_c_atomic_order_acq_rel"},
    {kOpenClVersion, "__opencl_c_atomic_order_seq_cst"},
    {kOpenClVersion, "__opencl_c_atomic_scope_all_devices"},
    {kOpenClVersion, "__opencl_c_atomic_scope_device"},
    {kOpenClVersion, "__opencl_c_fp64"},
    {kOpenClVersion, "__opencl_c_generic_address_space"},
    {kOpenClVersion, "__opencl_c_images"},
    {kOpenClVersion, "__opencl_c_int64"},
    {kOpenClVersion, "__opencl_c_program_scope_global_variables"},
    {kOpenClVersion, "__opencl_c_read_write_images"},
    {kOpenClVersion, "__opencl_c_subgroups"},
    {kOpenClVersion, "__opencl_c_work_group_collective_functions"},
};

constexpr cl_name_version kLanguages[] = {{kFirst, "OpenCL C"},
                                          {CL_MAKE_VERSION(1, 1, 0), "OpenCL C"},
                                          {CL_MAKE_VERSION(1, 2, 0), "OpenCL C"},
                                          {kOpenClVersion, "OpenCL C"}};

constexpr cl_name_version kSpirvVersions[] = {
    {kFirst, "SPIR-V"},
    {CL_MAKE_VERSION(1, 1, 0), "SPIR-V"},
    {CL_MAKE_VERSION(1, 2, 0), "SPIR-V"},
    {CL_MAKE_VERSION(1, 3, 0), "SPIR-V"},
    {CL_MAKE_VERSION(1, 4, 0), "SPIR-V"},
    {CL_MAKE_VERSION(1, 5, 0), "SPIR-V"},
};

constexpr cl_device_fp_config kFloats = CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN | CL_FP_FMA;
constexpr cl_device_atomic_capabilities kAtomics =
    CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_ORDER_ACQ_REL |
    CL_DEVICE_ATOMIC_ORDER_SEQ_CST | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP |
    CL_DEVICE_ATOMIC_SCOPE_DEVICE | CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES;
constexpr cl_device_unified_shared_memory_capabilities_intel kUnifiedAccess =
    CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL | CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL;

/// Adds those of `items` that the compiler has for the device.
void AddSupported(std::span<const cl_name_version> items, const Device& device,
                  std::vector<cl_name_version>& list) {
  for (const cl_name_version& item : items) {
    if (HasExtension(device.target.missing_features, item.name)) list.push_back(item);
  }
}

std::vector<cl_name_version> ExtensionsOf(const Device& device) {
  std::vector<cl_name_version> list;
  AddSupported(PlatformExtensions(), device, list);
  AddSupported(kExtensions, device, list);
  if (device.has_subgroups) AddSupported(kSubgroupExtensions, device, list);
  return list;
}

std::vector<cl_name_version> FeaturesOf(const Device& device) {
  std::vector<cl_name_version> list;
  AddSupported(kFeatures, device, list);
  return list;
}

std::string SpirvVersions() {
  std::string text;
  for (const cl_name_version& item : kSpirvVersions) {
    text += fmt::format("{}SPIR-V_{}.{}", text.empty() ? "" : " ", CL_VERSION_MAJOR(item.version),
                        CL_VERSION_MINOR(item.version));
  }
  return text;
}

/// Source compiles differently for checks, and programs key their caches of binaries by this.
const char* VersionWith(hosted::Checks checks) {
  switch (checks) {
    case hosted::Checks::kNone: return "OpenCL 3.0 clprintf2vk";
    case hosted::Checks::kDefault: return "OpenCL 3.0 clprintf2vk with checks";
    default: return "OpenCL 3.0 clprintf2vk with all checks";
  }
}

std::string VendorName(uint32_t id) {
  switch (id) {
    case 0x1002: return "Advanced Micro Devices, Inc.";
    case 0x10DE: return "NVIDIA Corporation";
    case 0x8086: return "Intel(R) Corporation";
    case 0x10005: return "Mesa";
    default: return fmt::format("Vulkan vendor {:#x}", id);
  }
}

}  // namespace

Answer Device::Info(cl_device_info name) const {
  const bool has_doubles = target.HasFeature("shaderFloat64");
  const size_t items = limits.max_group_items;
  switch (name) {
    case CL_DEVICE_TYPE: return Ulong(type);
    case CL_DEVICE_PLATFORM: return Pointer(Platform());
    case CL_DEVICE_NAME: return Text(description.name);
    case CL_DEVICE_VENDOR: return Text(VendorName(limits.vendor_id));
    case CL_DEVICE_VENDOR_ID: return Uint(vendor_id);
    case CL_DRIVER_VERSION: return Text(driver_version);
    case CL_DEVICE_PROFILE: return Text("FULL_PROFILE");
    case CL_DEVICE_VERSION: return Text(VersionWith(checks));
    case CL_DEVICE_NUMERIC_VERSION: return Uint(kOpenClVersion);
    case CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED: return Text("v0000-01-01-00");

    case CL_DEVICE_EXTENSIONS: return Text(JoinNames(ExtensionsOf(*this)));
    case CL_DEVICE_EXTENSIONS_WITH_VERSION: return List(ExtensionsOf(*this));
    case CL_DEVICE_OPENCL_C_VERSION: return Text("OpenCL C 1.2 clprintf2vk");
    case CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR: return Uint(CL_MAKE_VERSION(1, 2, 0));
    case CL_DEVICE_OPENCL_C_ALL_VERSIONS: return List(kLanguages);
    case CL_DEVICE_OPENCL_C_FEATURES: return List(FeaturesOf(*this));
    case CL_DEVICE_IL_VERSION: return Text(SpirvVersions());
    case CL_DEVICE_ILS_WITH_VERSION: return List(kSpirvVersions);
    case CL_DEVICE_BUILT_IN_KERNELS: return Text("");
    case CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION:
    case CL_DEVICE_PARTITION_TYPE: return {};

    case CL_DEVICE_MAX_COMPUTE_UNITS: return Uint(limits.compute_units);
    // Vulkan does not tell, and programs divide by it.
    case CL_DEVICE_MAX_CLOCK_FREQUENCY: return Uint(1000);
    case CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS: return Uint(3);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES: return List(std::array{items, items, items});
    case CL_DEVICE_MAX_WORK_GROUP_SIZE: return Size(items);
    case CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: return Size(limits.subgroup_size);
    case CL_DEVICE_MAX_NUM_SUB_GROUPS:
      return Uint(has_subgroups ? items / limits.subgroup_size : 0);
    case CL_DEVICE_SUB_GROUP_SIZES_INTEL: return Size(limits.subgroup_size);

    // The device makes its vectors from work-items.
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_INT:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT: return Uint(1);
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE: return Uint(has_doubles ? 1 : 0);
    case CL_DEVICE_HALF_FP_CONFIG: return Ulong(kFloats | CL_FP_DENORM);
    case CL_DEVICE_SINGLE_FP_CONFIG:
      return Ulong(kFloats | (target.limits.preserves_subnormals.contains(32) ? CL_FP_DENORM : 0));
    case CL_DEVICE_DOUBLE_FP_CONFIG: return Ulong(has_doubles ? kFloats | CL_FP_DENORM : 0);
    case CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES: return Ulong(kAtomics);
    case CL_DEVICE_ATOMIC_FENCE_CAPABILITIES:
      return Ulong(kAtomics | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM);

    case CL_DEVICE_ADDRESS_BITS: return Uint(64);
    case CL_DEVICE_GLOBAL_MEM_SIZE: return Ulong(limits.memory_bytes);
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
    case CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE: return Ulong(limits.max_buffer_bytes);
    // Vulkan does not tell of caches either.
    case CL_DEVICE_GLOBAL_MEM_CACHE_TYPE: return Uint(CL_READ_WRITE_CACHE);
    case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE: return Ulong(1 << 20);
    case CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE: return Uint(64);
    case CL_DEVICE_LOCAL_MEM_TYPE: return Uint(description.type == "CPU" ? CL_GLOBAL : CL_LOCAL);
    case CL_DEVICE_LOCAL_MEM_SIZE: return Ulong(limits.local_memory_bytes);
    case CL_DEVICE_HOST_UNIFIED_MEMORY: return Bool(limits.shares_host_memory);
    case CL_DEVICE_MEM_BASE_ADDR_ALIGN: return Uint(kLargestTypeBytes * 8);
    case CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE: return Uint(kLargestTypeBytes);
    case CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE:
    case CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE: return Size(256 << 20);
    case CL_DEVICE_PRINTF_BUFFER_SIZE: return Size(kMaxRecordBytes);
    case CL_DEVICE_MAX_PARAMETER_SIZE: return Size(4096);
    case CL_DEVICE_MAX_CONSTANT_ARGS:
    case CL_DEVICE_MAX_SAMPLERS:
    case CL_DEVICE_MAX_READ_IMAGE_ARGS:
    case CL_DEVICE_MAX_WRITE_IMAGE_ARGS:
    case CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS: return Uint(128);

    case CL_DEVICE_SVM_CAPABILITIES:
      return Ulong(limits.shares_host_memory
                       ? CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER
                       : 0);
    case CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL: return Ulong(kUnifiedAccess);
    case CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL:
    case CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL:
      return Ulong(limits.shares_host_memory
                       ? kUnifiedAccess | CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL
                       : 0);

    case CL_DEVICE_IMAGE2D_MAX_WIDTH:
    case CL_DEVICE_IMAGE2D_MAX_HEIGHT: return Size(kMaxImageSide);
    case CL_DEVICE_IMAGE3D_MAX_WIDTH:
    case CL_DEVICE_IMAGE3D_MAX_HEIGHT:
    case CL_DEVICE_IMAGE3D_MAX_DEPTH: return Size(kMax3dImageSide);
    case CL_DEVICE_IMAGE_MAX_ARRAY_SIZE: return Size(kMaxImageLayers);
    case CL_DEVICE_IMAGE_MAX_BUFFER_SIZE: return Size(max_image_buffer_texels());

    case CL_DEVICE_EXECUTION_CAPABILITIES: return Ulong(CL_EXEC_KERNEL);
    case CL_DEVICE_QUEUE_ON_HOST_PROPERTIES:
      return Ulong(CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    case CL_DEVICE_PROFILING_TIMER_RESOLUTION: return Size(1);
    case CL_DEVICE_REFERENCE_COUNT: return Uint(1);
    case CL_DEVICE_PARENT_DEVICE: return Pointer(nullptr);
    case CL_DEVICE_PARTITION_PROPERTIES: return One<cl_device_partition_property>(0);

    case CL_DEVICE_AVAILABLE:
    case CL_DEVICE_COMPILER_AVAILABLE:
    case CL_DEVICE_LINKER_AVAILABLE:
    case CL_DEVICE_ENDIAN_LITTLE:
    case CL_DEVICE_IMAGE_SUPPORT:
    case CL_DEVICE_PREFERRED_INTEROP_USER_SYNC:
    case CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT:
    case CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT:
    case CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT: return Bool(true);

    // What it lacks.
    case CL_DEVICE_ERROR_CORRECTION_SUPPORT:
    case CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS:
    case CL_DEVICE_PIPE_SUPPORT: return Bool(false);
    case CL_DEVICE_IMAGE_PITCH_ALIGNMENT:
    case CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT:
    case CL_DEVICE_MAX_PIPE_ARGS:
    case CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS:
    case CL_DEVICE_PIPE_MAX_PACKET_SIZE:
    case CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE:
    case CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE:
    case CL_DEVICE_MAX_ON_DEVICE_QUEUES:
    case CL_DEVICE_MAX_ON_DEVICE_EVENTS:
    case CL_DEVICE_PARTITION_MAX_SUB_DEVICES:
    case CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT:
    case CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT:
    case CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT: return Uint(0);
    case CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES:
    case CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES:
    case CL_DEVICE_PARTITION_AFFINITY_DOMAIN:
    case CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL:
    case CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL: return Ulong(0);

    default: Refuse(CL_INVALID_VALUE);
  }
}

}  // namespace clprintf2vk::opencl

#pragma once

// OpenCL's own declarations, with the deprecated functions that a driver must still have.

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS
#include <CL/cl_icd.h>

namespace clprintf2vk::opencl {

const cl_icd_dispatch& DispatchTable();

/// The loader finds a handle's driver through the first word that the handle points to.
struct Dispatchable {
  const cl_icd_dispatch* dispatch = &DispatchTable();
};

}  // namespace clprintf2vk::opencl

// NOLINTBEGIN(bugprone-reserved-identifier): OpenCL leaves it to the driver to define these.
struct _cl_platform_id : clprintf2vk::opencl::Dispatchable {};
struct _cl_device_id : clprintf2vk::opencl::Dispatchable {};
struct _cl_context : clprintf2vk::opencl::Dispatchable {};
struct _cl_command_queue : clprintf2vk::opencl::Dispatchable {};
struct _cl_mem : clprintf2vk::opencl::Dispatchable {};
struct _cl_sampler : clprintf2vk::opencl::Dispatchable {};
struct _cl_program : clprintf2vk::opencl::Dispatchable {};
struct _cl_kernel : clprintf2vk::opencl::Dispatchable {};
struct _cl_event : clprintf2vk::opencl::Dispatchable {};
// NOLINTEND(bugprone-reserved-identifier)

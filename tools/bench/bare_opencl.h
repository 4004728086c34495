#pragma once

#define CL_TARGET_OPENCL_VERSION 210
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>

#include <string>
#include <utility>
#include <vector>

#include "tools/bench/workload.h"

namespace clprintf2vk::bench {

inline void Check(cl_int status, const char* call) {
  if (status != CL_SUCCESS) Fail(ErrorCode::kSystem, "{} failed with {}", call, status);
}

#define CALL(function, ...) Check(function(__VA_ARGS__), #function)
#define CREATE(function, ...)                      \
  [&] {                                            \
    cl_int status = CL_SUCCESS;                    \
    auto* handle = function(__VA_ARGS__, &status); \
    Check(status, #function);                      \
    return handle;                                 \
  }()

/// A workload's kernel, as source or SPIR-V, and its buffers, on a GPU's OpenCL platform or else on
/// the first.
struct BareOpenCl {
  explicit BareOpenCl(Workload& workload) {
    cl_platform_id platform = nullptr;
    cl_device_id device = nullptr;
    std::vector<cl_platform_id> platforms(16);
    cl_uint platform_count = 0;
    CALL(clGetPlatformIDs, platforms.size(), platforms.data(), &platform_count);
    platform = platforms[0];
    for (cl_uint i = 0; i < platform_count; ++i) {
      if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_GPU, 1, &device, nullptr) == CL_SUCCESS)
        platform = platforms[i];
    }
    CALL(clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
    char name[256] = {};
    CALL(clGetPlatformInfo, platform, CL_PLATFORM_NAME, sizeof(name) - 1, name, nullptr);
    fmt::print(stderr, "name {}\n", name);

    context = CREATE(clCreateContext, nullptr, 1, &device, nullptr, nullptr);
    queue = CREATE(clCreateCommandQueue, context, device, 0);
    const char* source = workload.kernel.c_str();
    cl_program program =
        workload.kernel.starts_with("\x03\x02\x23\x07")
            ? CREATE(clCreateProgramWithIL, context, source, workload.kernel.size())
            : CREATE(clCreateProgramWithSource, context, 1, &source, nullptr);
    CALL(clBuildProgram, program, 1, &device, "-w", nullptr, nullptr);
    CALL(clCreateKernelsInProgram, program, 1, &kernel, nullptr);
    UploadNewBuffers(workload);
  }

  void UploadNewBuffers(Workload& workload) {
    for (cl_mem old : std::exchange(buffers, {})) CALL(clReleaseMemObject, old);
    for (std::string& bytes : workload.buffers) {
      cl_mem buffer = CREATE(clCreateBuffer, context, 0, bytes.size(), nullptr);
      CALL(clEnqueueWriteBuffer, queue, buffer, CL_TRUE, 0, bytes.size(), bytes.data(), 0, nullptr,
           nullptr);
      CALL(clSetKernelArg, kernel, buffers.size(), sizeof(cl_mem),
           static_cast<const void*>(&buffer));
      buffers.push_back(buffer);
    }
    CALL(clFinish, queue);
  }

  void ReadResult(Workload& workload) const {
    if (!buffers.empty()) {
      std::string& bytes = workload.buffers.back();
      CALL(clEnqueueReadBuffer, queue, buffers.back(), CL_TRUE, 0, bytes.size(), bytes.data(), 0,
           nullptr, nullptr);
    }
  }

  cl_context context = nullptr;
  cl_command_queue queue = nullptr;
  cl_kernel kernel = nullptr;
  std::vector<cl_mem> buffers;
};

}  // namespace clprintf2vk::bench

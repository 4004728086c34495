#include "runner/opencl/absent.h"

#include <tuple>
#include <type_traits>

#include "runner/opencl/status.h"

namespace clprintf2vk::opencl {
namespace {

/// A function that makes something has its status as its last parameter, if it has one at all.
template <cl_int kStatus, typename Result, typename... Parameters>
Result GiveStatus([[maybe_unused]] Parameters... arguments) {
  using Last = std::tuple_element_t<sizeof...(Parameters) - 1, std::tuple<Parameters...>>;
  if constexpr (std::is_same_v<Last, cl_int*>)
    Store(std::get<sizeof...(Parameters) - 1>(std::tie(arguments...)), kStatus);
  if constexpr (std::is_same_v<Result, cl_int>) {
    return kStatus;
  } else {
    return Result();
  }
}

template <cl_int kStatus, typename Result, typename... Parameters>
void Set(Result (*&entry)(Parameters...)) {
  entry = GiveStatus<kStatus, Result, Parameters...>;
}

template <cl_int kStatus>
void SetAll(auto&... entries) {
  (Set<kStatus>(entries), ...);
}

}  // namespace

void AddAbsentFunctions(cl_icd_dispatch& table) {
  SetAll<CL_INVALID_OPERATION>(table.clCreatePipe, table.clSetDefaultDeviceCommandQueue,
                               table.clEnqueueNativeKernel, table.clSetProgramReleaseCallback,
                               table.clSetCommandQueueProperty, table.clGetGLContextInfoKHR,
                               table.clCreateFromEGLImageKHR, table.clEnqueueAcquireEGLObjectsKHR,
                               table.clEnqueueReleaseEGLObjectsKHR,
                               table.clCreateEventFromEGLSyncKHR);
  // The device has no way to be divided, and no built-in kernel.
  SetAll<CL_INVALID_VALUE>(table.clCreateSubDevices, table.clCreateSubDevicesEXT,
                           table.clCreateProgramWithBuiltInKernels);
  SetAll<CL_INVALID_MEM_OBJECT>(table.clGetPipeInfo);
  SetAll<CL_INVALID_GL_OBJECT>(table.clGetGLObjectInfo, table.clGetGLTextureInfo);
  SetAll<CL_INVALID_CONTEXT>(table.clCreateFromGLBuffer, table.clCreateFromGLTexture,
                             table.clCreateFromGLTexture2D, table.clCreateFromGLTexture3D,
                             table.clCreateFromGLRenderbuffer, table.clEnqueueAcquireGLObjects,
                             table.clEnqueueReleaseGLObjects, table.clCreateEventFromGLsyncKHR);
}

}  // namespace clprintf2vk::opencl

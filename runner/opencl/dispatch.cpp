// How the loader and the host find our functions.

#include <string_view>
#include <utility>

#include "runner/opencl/absent.h"
#include "runner/opencl/platform.h"

namespace clprintf2vk::opencl {
namespace {

cl_icd_dispatch MakeDispatchTable() {
  cl_icd_dispatch table{};
  table.clGetPlatformIDs = clIcdGetPlatformIDsKHR;
  table.clGetPlatformInfo = clGetPlatformInfo;
  table.clGetDeviceIDs = clGetDeviceIDs;
  table.clGetDeviceInfo = clGetDeviceInfo;
  table.clCreateContext = clCreateContext;
  table.clCreateContextFromType = clCreateContextFromType;
  table.clRetainContext = clRetainContext;
  table.clReleaseContext = clReleaseContext;
  table.clGetContextInfo = clGetContextInfo;
  table.clCreateCommandQueue = clCreateCommandQueue;
  table.clRetainCommandQueue = clRetainCommandQueue;
  table.clReleaseCommandQueue = clReleaseCommandQueue;
  table.clGetCommandQueueInfo = clGetCommandQueueInfo;
  table.clCreateBuffer = clCreateBuffer;
  table.clCreateImage2D = clCreateImage2D;
  table.clCreateImage3D = clCreateImage3D;
  table.clRetainMemObject = clRetainMemObject;
  table.clReleaseMemObject = clReleaseMemObject;
  table.clGetSupportedImageFormats = clGetSupportedImageFormats;
  table.clGetMemObjectInfo = clGetMemObjectInfo;
  table.clGetImageInfo = clGetImageInfo;
  table.clCreateSampler = clCreateSampler;
  table.clRetainSampler = clRetainSampler;
  table.clReleaseSampler = clReleaseSampler;
  table.clGetSamplerInfo = clGetSamplerInfo;
  table.clCreateProgramWithSource = clCreateProgramWithSource;
  table.clCreateProgramWithBinary = clCreateProgramWithBinary;
  table.clRetainProgram = clRetainProgram;
  table.clReleaseProgram = clReleaseProgram;
  table.clBuildProgram = clBuildProgram;
  table.clUnloadCompiler = clUnloadCompiler;
  table.clGetProgramInfo = clGetProgramInfo;
  table.clGetProgramBuildInfo = clGetProgramBuildInfo;
  table.clCreateKernel = clCreateKernel;
  table.clCreateKernelsInProgram = clCreateKernelsInProgram;
  table.clRetainKernel = clRetainKernel;
  table.clReleaseKernel = clReleaseKernel;
  table.clSetKernelArg = clSetKernelArg;
  table.clGetKernelInfo = clGetKernelInfo;
  table.clGetKernelWorkGroupInfo = clGetKernelWorkGroupInfo;
  table.clWaitForEvents = clWaitForEvents;
  table.clGetEventInfo = clGetEventInfo;
  table.clRetainEvent = clRetainEvent;
  table.clReleaseEvent = clReleaseEvent;
  table.clGetEventProfilingInfo = clGetEventProfilingInfo;
  table.clFlush = clFlush;
  table.clFinish = clFinish;
  table.clEnqueueReadBuffer = clEnqueueReadBuffer;
  table.clEnqueueWriteBuffer = clEnqueueWriteBuffer;
  table.clEnqueueCopyBuffer = clEnqueueCopyBuffer;
  table.clEnqueueReadImage = clEnqueueReadImage;
  table.clEnqueueWriteImage = clEnqueueWriteImage;
  table.clEnqueueCopyImage = clEnqueueCopyImage;
  table.clEnqueueCopyImageToBuffer = clEnqueueCopyImageToBuffer;
  table.clEnqueueCopyBufferToImage = clEnqueueCopyBufferToImage;
  table.clEnqueueMapBuffer = clEnqueueMapBuffer;
  table.clEnqueueMapImage = clEnqueueMapImage;
  table.clEnqueueUnmapMemObject = clEnqueueUnmapMemObject;
  table.clEnqueueNDRangeKernel = clEnqueueNDRangeKernel;
  table.clEnqueueTask = clEnqueueTask;
  table.clEnqueueMarker = clEnqueueMarker;
  table.clEnqueueWaitForEvents = clEnqueueWaitForEvents;
  table.clEnqueueBarrier = clEnqueueBarrier;
  table.clGetExtensionFunctionAddress = clGetExtensionFunctionAddress;
  table.clSetEventCallback = clSetEventCallback;
  table.clCreateSubBuffer = clCreateSubBuffer;
  table.clSetMemObjectDestructorCallback = clSetMemObjectDestructorCallback;
  table.clCreateUserEvent = clCreateUserEvent;
  table.clSetUserEventStatus = clSetUserEventStatus;
  table.clEnqueueReadBufferRect = clEnqueueReadBufferRect;
  table.clEnqueueWriteBufferRect = clEnqueueWriteBufferRect;
  table.clEnqueueCopyBufferRect = clEnqueueCopyBufferRect;
  table.clRetainDeviceEXT = clRetainDevice;
  table.clReleaseDeviceEXT = clReleaseDevice;
  table.clRetainDevice = clRetainDevice;
  table.clReleaseDevice = clReleaseDevice;
  table.clCreateImage = clCreateImage;
  table.clCompileProgram = clCompileProgram;
  table.clLinkProgram = clLinkProgram;
  table.clUnloadPlatformCompiler = clUnloadPlatformCompiler;
  table.clGetKernelArgInfo = clGetKernelArgInfo;
  table.clEnqueueFillBuffer = clEnqueueFillBuffer;
  table.clEnqueueFillImage = clEnqueueFillImage;
  table.clEnqueueMigrateMemObjects = clEnqueueMigrateMemObjects;
  table.clEnqueueMarkerWithWaitList = clEnqueueMarkerWithWaitList;
  table.clEnqueueBarrierWithWaitList = clEnqueueBarrierWithWaitList;
  table.clGetExtensionFunctionAddressForPlatform = clGetExtensionFunctionAddressForPlatform;
  table.clCreateCommandQueueWithProperties = clCreateCommandQueueWithProperties;
  table.clCreateSamplerWithProperties = clCreateSamplerWithProperties;
  table.clSetKernelExecInfo = clSetKernelExecInfo;
  table.clGetKernelSubGroupInfoKHR = clGetKernelSubGroupInfo;
  table.clCloneKernel = clCloneKernel;
  table.clCreateProgramWithIL = clCreateProgramWithIL;
  table.clGetDeviceAndHostTimer = clGetDeviceAndHostTimer;
  table.clGetHostTimer = clGetHostTimer;
  table.clGetKernelSubGroupInfo = clGetKernelSubGroupInfo;
  table.clSetProgramSpecializationConstant = clSetProgramSpecializationConstant;
  table.clCreateBufferWithProperties = clCreateBufferWithProperties;
  table.clCreateImageWithProperties = clCreateImageWithProperties;
  table.clSetContextDestructorCallback = clSetContextDestructorCallback;
  table.clSVMAlloc = clSVMAlloc;
  table.clSVMFree = clSVMFree;
  table.clEnqueueSVMFree = clEnqueueSVMFree;
  table.clEnqueueSVMMemcpy = clEnqueueSVMMemcpy;
  table.clEnqueueSVMMemFill = clEnqueueSVMMemFill;
  table.clEnqueueSVMMap = clEnqueueSVMMap;
  table.clEnqueueSVMUnmap = clEnqueueSVMUnmap;
  table.clEnqueueSVMMigrateMem = clEnqueueSVMMigrateMem;
  table.clSetKernelArgSVMPointer = clSetKernelArgSVMPointer;
  AddAbsentFunctions(table);
  return table;
}

template <typename Function>
void* Address(Function* function) {
  return reinterpret_cast<void*>(function);
}

}  // namespace

const cl_icd_dispatch& DispatchTable() {
  static const cl_icd_dispatch table = MakeDispatchTable();
  return table;
}

extern "C" {

void* clGetExtensionFunctionAddress(const char* func_name) {
  const std::pair<std::string_view, void*> functions[] = {
      {"clDeviceMemAllocINTEL", Address(clDeviceMemAllocINTEL)},
      {"clEnqueueMemAdviseINTEL", Address(clEnqueueMemAdviseINTEL)},
      {"clEnqueueMemFillINTEL", Address(clEnqueueMemFillINTEL)},
      {"clEnqueueMemcpyINTEL", Address(clEnqueueMemcpyINTEL)},
      {"clEnqueueMemsetINTEL", Address(clEnqueueMemsetINTEL)},
      {"clEnqueueMigrateMemINTEL", Address(clEnqueueMigrateMemINTEL)},
      {"clGetMemAllocInfoINTEL", Address(clGetMemAllocInfoINTEL)},
      {"clHostMemAllocINTEL", Address(clHostMemAllocINTEL)},
      {"clMemBlockingFreeINTEL", Address(clMemBlockingFreeINTEL)},
      {"clMemFreeINTEL", Address(clMemFreeINTEL)},
      {"clSetKernelArgMemPointerINTEL", Address(clSetKernelArgMemPointerINTEL)},
      {"clSharedMemAllocINTEL", Address(clSharedMemAllocINTEL)},
      {"clIcdGetPlatformIDsKHR", Address(clIcdGetPlatformIDsKHR)},
      {"clCreateProgramWithILKHR", Address(clCreateProgramWithIL)},
      {"clCreateCommandQueueWithPropertiesKHR", Address(clCreateCommandQueueWithProperties)},
      {"clGetKernelSubGroupInfoKHR", Address(clGetKernelSubGroupInfo)},
  };
  for (const auto& [name, address] : functions) {
    if (func_name != nullptr && name == func_name) return address;
  }
  return nullptr;
}

void* clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char* func_name) {
  return platform == Platform() ? clGetExtensionFunctionAddress(func_name) : nullptr;
}

}  // extern "C"

}  // namespace clprintf2vk::opencl

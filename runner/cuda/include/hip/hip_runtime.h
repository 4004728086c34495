// HIP's names for what cuda_runtime.h provides. Every .hip file starts with it.
#pragma once
#pragma clang system_header

#include "../cuda_runtime.h"

#define HIP_SYMBOL(symbol) symbol
#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];
// clang-format off
#define hipLaunchKernelGGL(kernel, grid, block, shared_bytes, stream, ...) \
  kernel<<<grid, block, shared_bytes, stream>>>(__VA_ARGS__)
// clang-format on

#define hipThreadIdx_x threadIdx.x
#define hipThreadIdx_y threadIdx.y
#define hipThreadIdx_z threadIdx.z
#define hipBlockIdx_x blockIdx.x
#define hipBlockIdx_y blockIdx.y
#define hipBlockIdx_z blockIdx.z
#define hipBlockDim_x blockDim.x
#define hipBlockDim_y blockDim.y
#define hipBlockDim_z blockDim.z
#define hipGridDim_x gridDim.x
#define hipGridDim_y gridDim.y
#define hipGridDim_z gridDim.z

#define hipCpuDeviceId cudaCpuDeviceId
#define hipDeviceAttributeManagedMemory cudaDevAttrManagedMemory
#define hipDeviceAttributeMaxSharedMemoryPerBlock cudaDevAttrMaxSharedMemoryPerBlock
#define hipDeviceAttributeMaxThreadsPerBlock cudaDevAttrMaxThreadsPerBlock
#define hipDeviceAttributeMultiprocessorCount cudaDevAttrMultiProcessorCount
#define hipDeviceAttributeWarpSize cudaDevAttrWarpSize
#define hipDeviceAttribute_t cudaDeviceAttr
#define hipDeviceGetAttribute cudaDeviceGetAttribute
#define hipDeviceGetLimit cudaDeviceGetLimit
#define hipDeviceGetStreamPriorityRange cudaDeviceGetStreamPriorityRange
#define hipDeviceMapHost cudaDeviceMapHost
#define hipDeviceProp_t cudaDeviceProp
#define hipDeviceReset cudaDeviceReset
#define hipDeviceSetLimit cudaDeviceSetLimit
#define hipDeviceSynchronize cudaDeviceSynchronize
#define hipDriverGetVersion cudaDriverGetVersion
#define hipErrorAssert cudaErrorAssert
#define hipErrorIllegalAddress cudaErrorIllegalAddress
#define hipErrorInsufficientDriver cudaErrorInsufficientDriver
#define hipErrorInvalidConfiguration cudaErrorInvalidConfiguration
#define hipErrorInvalidDevice cudaErrorInvalidDevice
#define hipErrorInvalidDeviceFunction cudaErrorInvalidDeviceFunction
#define hipErrorInvalidDevicePointer cudaErrorInvalidDevicePointer
#define hipErrorInvalidHandle cudaErrorInvalidResourceHandle
#define hipErrorInvalidMemcpyDirection cudaErrorInvalidMemcpyDirection
#define hipErrorInvalidPitchValue cudaErrorInvalidPitchValue
#define hipErrorInvalidResourceHandle cudaErrorInvalidResourceHandle
#define hipErrorInvalidSymbol cudaErrorInvalidSymbol
#define hipErrorInvalidValue cudaErrorInvalidValue
#define hipErrorLaunchFailure cudaErrorLaunchFailure
#define hipErrorLaunchOutOfResources cudaErrorLaunchOutOfResources
#define hipErrorLaunchTimeout cudaErrorLaunchTimeout
#define hipErrorMemoryAllocation cudaErrorMemoryAllocation
#define hipErrorNoDevice cudaErrorNoDevice
#define hipErrorNotReady cudaErrorNotReady
#define hipErrorNotSupported cudaErrorNotSupported
#define hipErrorOutOfMemory cudaErrorMemoryAllocation
#define hipErrorUnknown cudaErrorUnknown
#define hipError_t cudaError_t
#define hipEventBlockingSync cudaEventBlockingSync
#define hipEventCreate cudaEventCreate
#define hipEventCreateWithFlags cudaEventCreateWithFlags
#define hipEventDefault cudaEventDefault
#define hipEventDestroy cudaEventDestroy
#define hipEventDisableTiming cudaEventDisableTiming
#define hipEventElapsedTime cudaEventElapsedTime
#define hipEventQuery cudaEventQuery
#define hipEventRecord cudaEventRecord
#define hipEventSynchronize cudaEventSynchronize
#define hipEvent_t cudaEvent_t
#define hipFree cudaFree
#define hipFreeAsync cudaFreeAsync
#define hipFreeHost cudaFreeHost
#define hipFuncAttribute cudaFuncAttribute
#define hipFuncAttributeMaxDynamicSharedMemorySize cudaFuncAttributeMaxDynamicSharedMemorySize
#define hipFuncAttributePreferredSharedMemoryCarveout cudaFuncAttributePreferredSharedMemoryCarveout
#define hipFuncAttributes cudaFuncAttributes
#define hipFuncGetAttributes cudaFuncGetAttributes
#define hipFuncSetAttribute cudaFuncSetAttribute
#define hipGetDevice cudaGetDevice
#define hipGetDeviceCount cudaGetDeviceCount
#define hipGetDeviceProperties cudaGetDeviceProperties
#define hipGetErrorString cudaGetErrorString
#define hipGetLastError cudaGetLastError
#define hipGetSymbolAddress cudaGetSymbolAddress
#define hipGetSymbolSize cudaGetSymbolSize
#define hipHostAlloc cudaHostAlloc
#define hipHostFn_t cudaHostFn_t
#define hipHostFree cudaFreeHost
#define hipHostGetDevicePointer cudaHostGetDevicePointer
#define hipHostMalloc cudaMallocHost
#define hipHostMallocDefault cudaHostAllocDefault
#define hipHostMallocMapped cudaHostAllocMapped
#define hipHostMallocPortable cudaHostAllocPortable
#define hipHostRegister cudaHostRegister
#define hipHostRegisterDefault cudaHostRegisterDefault
#define hipHostRegisterMapped cudaHostRegisterMapped
#define hipHostRegisterPortable cudaHostRegisterPortable
#define hipHostUnregister cudaHostUnregister
#define hipLaunchHostFunc cudaLaunchHostFunc
#define hipLimit cudaLimit
#define hipLimitMallocHeapSize cudaLimitMallocHeapSize
#define hipLimitPrintfFifoSize cudaLimitPrintfFifoSize
#define hipLimitStackSize cudaLimitStackSize
#define hipMalloc cudaMalloc
#define hipMallocAsync cudaMallocAsync
#define hipMallocHost cudaMallocHost
#define hipMallocManaged cudaMallocManaged
#define hipMallocPitch cudaMallocPitch
#define hipMemAdvise cudaMemAdvise
#define hipMemAdviseSetReadMostly cudaMemAdviseSetReadMostly
#define hipMemAttachGlobal cudaMemAttachGlobal
#define hipMemGetInfo cudaMemGetInfo
#define hipMemPrefetchAsync cudaMemPrefetchAsync
#define hipMemcpy cudaMemcpy
#define hipMemcpy2D cudaMemcpy2D
#define hipMemcpy2DAsync cudaMemcpy2DAsync
#define hipMemcpyAsync cudaMemcpyAsync
#define hipMemcpyDefault cudaMemcpyDefault
#define hipMemcpyDeviceToDevice cudaMemcpyDeviceToDevice
#define hipMemcpyDeviceToHost cudaMemcpyDeviceToHost
#define hipMemcpyFromSymbol cudaMemcpyFromSymbol
#define hipMemcpyFromSymbolAsync cudaMemcpyFromSymbolAsync
#define hipMemcpyHostToDevice cudaMemcpyHostToDevice
#define hipMemcpyHostToHost cudaMemcpyHostToHost
#define hipMemcpyKind cudaMemcpyKind
#define hipMemcpyToSymbol cudaMemcpyToSymbol
#define hipMemcpyToSymbolAsync cudaMemcpyToSymbolAsync
#define hipMemoryType cudaMemoryType
#define hipMemoryTypeDevice cudaMemoryTypeDevice
#define hipMemoryTypeHost cudaMemoryTypeHost
#define hipMemoryTypeManaged cudaMemoryTypeManaged
#define hipMemoryTypeUnregistered cudaMemoryTypeUnregistered
#define hipMemset cudaMemset
#define hipMemset2D cudaMemset2D
#define hipMemsetAsync cudaMemsetAsync
#define hipOccupancyMaxActiveBlocksPerMultiprocessor cudaOccupancyMaxActiveBlocksPerMultiprocessor
#define hipOccupancyMaxPotentialBlockSize cudaOccupancyMaxPotentialBlockSize
#define hipPeekAtLastError cudaPeekAtLastError
#define hipPointerAttribute_t cudaPointerAttributes
#define hipPointerGetAttributes cudaPointerGetAttributes
#define hipRuntimeGetVersion cudaRuntimeGetVersion
#define hipSetDevice cudaSetDevice
#define hipSetDeviceFlags cudaSetDeviceFlags
#define hipStreamAddCallback cudaStreamAddCallback
#define hipStreamCallback_t cudaStreamCallback_t
#define hipStreamCreate cudaStreamCreate
#define hipStreamCreateWithFlags cudaStreamCreateWithFlags
#define hipStreamCreateWithPriority cudaStreamCreateWithPriority
#define hipStreamDefault cudaStreamDefault
#define hipStreamDestroy cudaStreamDestroy
#define hipStreamNonBlocking cudaStreamNonBlocking
#define hipStreamPerThread cudaStreamPerThread
#define hipStreamQuery cudaStreamQuery
#define hipStreamSynchronize cudaStreamSynchronize
#define hipStreamWaitEvent cudaStreamWaitEvent
#define hipStream_t cudaStream_t
#define hipSuccess cudaSuccess

inline const char* hipGetErrorName(cudaError_t error) {
#define __CU_HIP_ERROR_NAME(name, number, text) \
  if (error == number) return "hip" #name;
  __CU_ERRORS(__CU_HIP_ERROR_NAME)
  return "hipErrorUnknown";
}

typedef void* hipDeviceptr_t;

inline cudaError_t hipMemcpyHtoD(void* to, const void* from, size_t size) {
  return cudaMemcpy(to, from, size, cudaMemcpyHostToDevice);
}
inline cudaError_t hipMemcpyDtoH(void* to, const void* from, size_t size) {
  return cudaMemcpy(to, from, size, cudaMemcpyDeviceToHost);
}
inline cudaError_t hipMemcpyDtoD(void* to, const void* from, size_t size) {
  return cudaMemcpy(to, from, size, cudaMemcpyDeviceToDevice);
}
#define hipMemcpyWithStream cudaMemcpyAsync

#ifdef __CLPRINTF2VK_HIP__
__CU_DEVICE unsigned __lane_id() { return __cu::Lane(); }
#define unsafeAtomicAdd atomicAdd
#define safeAtomicAdd atomicAdd

// HIP's vectors have arithmetic, with each other and with a scalar.
namespace __cu {
template <typename V>
struct Components {};
#define __CU_COMPONENTS(name, count)       \
  template <>                              \
  struct Components<name##count> {         \
    using Type = decltype(name##count::x); \
  };
#define __CU_EACH_LENGTH(name) \
  __CU_COMPONENTS(name, 1)     \
  __CU_COMPONENTS(name, 2) __CU_COMPONENTS(name, 3) __CU_COMPONENTS(name, 4)
// clang-format off
__CU_EACH_LENGTH(char) __CU_EACH_LENGTH(uchar) __CU_EACH_LENGTH(short) __CU_EACH_LENGTH(ushort)
__CU_EACH_LENGTH(int) __CU_EACH_LENGTH(uint) __CU_EACH_LENGTH(long) __CU_EACH_LENGTH(ulong)
__CU_EACH_LENGTH(longlong) __CU_EACH_LENGTH(ulonglong) __CU_EACH_LENGTH(float)
__CU_EACH_LENGTH(double)

template <typename V>
using Component = typename Components<V>::Type;
// clang-format on

template <typename V>
__CU_BOTH V Splat(Component<V> x) {
  V vector;
  for (size_t i = 0; i < sizeof(V) / sizeof x; ++i) (&vector.x)[i] = x;
  return vector;
}
}  // namespace __cu

#define __CU_VECTOR_OPERATOR(op)                                                   \
  template <typename V, typename T = __cu::Component<V>>                           \
  __CU_BOTH V operator op(V a, V b) {                                              \
    for (size_t i = 0; i < sizeof(V) / sizeof(T); ++i) (&a.x)[i] op## = (&b.x)[i]; \
    return a;                                                                      \
  }                                                                                \
  template <typename V>                                                            \
  __CU_BOTH V operator op(V a, __cu::Component<V> b) {                             \
    return a op __cu::Splat<V>(b);                                                 \
  }                                                                                \
  template <typename V>                                                            \
  __CU_BOTH V operator op(__cu::Component<V> a, V b) {                             \
    return __cu::Splat<V>(a) op b;                                                 \
  }                                                                                \
  template <typename V, typename Other, typename = __cu::Component<V>>             \
  __CU_BOTH V& operator op## = (V & a, Other b) {                                  \
    return a = a op b;                                                             \
  }

__CU_VECTOR_OPERATOR(+)
__CU_VECTOR_OPERATOR(-)
__CU_VECTOR_OPERATOR(*)
__CU_VECTOR_OPERATOR(/)
#endif

// The types and constants of the runtime API.
#pragma once
// NOLINTBEGIN: the names and forms are CUDA's.

#include <stddef.h>

#define CUDART_VERSION 13000
#define CUDA_VERSION CUDART_VERSION
#define CUDART_CB

// Each error's name after "cuda", its number and its description.
#define __CU_ERRORS(row)                                                                          \
  row(Success, 0, "no error") row(ErrorInvalidValue, 1, "invalid argument") row(                  \
      ErrorMemoryAllocation, 2, "out of memory")                                                  \
      row(ErrorInitializationError, 3, "initialization error") row(                               \
          ErrorCudartUnloading, 4, "driver shutting down") row(ErrorInvalidConfiguration, 9,      \
                                                               "invalid configuration argument")  \
          row(ErrorInvalidPitchValue, 12, "invalid pitch argument") row(                          \
              ErrorInvalidSymbol, 13, "invalid device symbol") row(ErrorInvalidDevicePointer, 17, \
                                                                   "invalid device pointer")      \
              row(ErrorInvalidMemcpyDirection, 21, "invalid copy direction for memcpy") row(      \
                  ErrorInsufficientDriver, 35,                                                    \
                  "CUDA driver version is insufficient for CUDA runtime version")                 \
                  row(ErrorInvalidDeviceFunction, 98, "invalid device function") row(             \
                      ErrorNoDevice, 100, "no CUDA-capable device is detected")                   \
                      row(ErrorInvalidDevice, 101, "invalid device ordinal") row(                 \
                          ErrorNoKernelImageForDevice, 209,                                       \
                          "no kernel image is available for execution on the device")             \
                          row(ErrorInvalidResourceHandle, 400, "invalid resource handle") row(    \
                              ErrorNotReady, 600,                                                 \
                              "device not ready") row(ErrorIllegalAddress, 700,                   \
                                                      "an illegal memory access was encountered") \
                              row(ErrorLaunchOutOfResources, 701,                                 \
                                  "too many resources requested for launch")                      \
                                  row(ErrorLaunchTimeout, 702,                                    \
                                      "the launch timed out and was terminated")                  \
                                      row(ErrorAssert, 710, "device-side assert triggered")       \
                                          row(ErrorMisalignedAddress, 716, "misaligned address")  \
                                              row(ErrorLaunchFailure, 719,                        \
                                                  "unspecified launch failure")                   \
                                                  row(ErrorNotSupported, 801,                     \
                                                      "operation not supported")                  \
                                                      row(ErrorUnknown, 999, "unknown error")

#define __CU_ERROR_NUMBER(name, number, text) cuda##name = number,
enum cudaError { __CU_ERRORS(__CU_ERROR_NUMBER) };
typedef enum cudaError cudaError_t;

enum cudaMemcpyKind {
  cudaMemcpyHostToHost,
  cudaMemcpyHostToDevice,
  cudaMemcpyDeviceToHost,
  cudaMemcpyDeviceToDevice,
  cudaMemcpyDefault,
};

enum cudaMemoryType {
  cudaMemoryTypeUnregistered,
  cudaMemoryTypeHost,
  cudaMemoryTypeDevice,
  cudaMemoryTypeManaged,
};

struct cudaPointerAttributes {
  cudaMemoryType type;
  int device;
  void* devicePointer;
  void* hostPointer;
};

enum cudaMemoryAdvise {
  cudaMemAdviseSetReadMostly = 1,
  cudaMemAdviseUnsetReadMostly,
  cudaMemAdviseSetPreferredLocation,
  cudaMemAdviseUnsetPreferredLocation,
  cudaMemAdviseSetAccessedBy,
  cudaMemAdviseUnsetAccessedBy,
};

enum cudaMemLocationType {
  cudaMemLocationTypeInvalid,
  cudaMemLocationTypeDevice,
  cudaMemLocationTypeHost
};

struct cudaMemLocation {
  cudaMemLocationType type;
  int id;
};

enum cudaLimit { cudaLimitStackSize, cudaLimitPrintfFifoSize, cudaLimitMallocHeapSize };

enum cudaComputeMode {
  cudaComputeModeDefault,
  cudaComputeModeExclusive,
  cudaComputeModeProhibited,
  cudaComputeModeExclusiveProcess,
};

enum cudaFuncCache {
  cudaFuncCachePreferNone,
  cudaFuncCachePreferShared,
  cudaFuncCachePreferL1,
  cudaFuncCachePreferEqual,
};

enum cudaSharedMemConfig {
  cudaSharedMemBankSizeDefault,
  cudaSharedMemBankSizeFourByte,
  cudaSharedMemBankSizeEightByte,
};

enum cudaFuncAttribute {
  cudaFuncAttributeMaxDynamicSharedMemorySize = 8,
  cudaFuncAttributePreferredSharedMemoryCarveout,
};

struct cudaFuncAttributes {
  size_t sharedSizeBytes;
  size_t constSizeBytes;
  size_t localSizeBytes;
  int maxThreadsPerBlock;
  int numRegs;
  int ptxVersion;
  int binaryVersion;
  int maxDynamicSharedSizeBytes;
};

#define cudaCpuDeviceId (-1)
#define cudaDeviceScheduleAuto 0
#define cudaDeviceScheduleSpin 1
#define cudaDeviceScheduleYield 2
#define cudaDeviceScheduleBlockingSync 4
#define cudaDeviceMapHost 8
#define cudaEventDefault 0
#define cudaEventBlockingSync 1
#define cudaEventDisableTiming 2
#define cudaHostAllocDefault 0
#define cudaHostAllocPortable 1
#define cudaHostAllocMapped 2
#define cudaHostAllocWriteCombined 4
#define cudaHostRegisterDefault 0
#define cudaHostRegisterPortable 1
#define cudaHostRegisterMapped 2
#define cudaMemAttachGlobal 1
#define cudaMemAttachHost 2
#define cudaMemAttachSingle 4
#define cudaStreamDefault 0
#define cudaStreamNonBlocking 1
#define cudaStreamLegacy ((cudaStream_t)1)
#define cudaStreamPerThread ((cudaStream_t)2)

typedef struct CUstream_st* cudaStream_t;
typedef struct CUevent_st* cudaEvent_t;
typedef void (*cudaHostFn_t)(void* data);
typedef void (*cudaStreamCallback_t)(cudaStream_t stream, cudaError_t status, void* data);

struct cudaExtent {
  size_t width, height, depth;
};

struct cudaPos {
  size_t x, y, z;
};

struct cudaPitchedPtr {
  void* ptr;
  size_t pitch, xsize, ysize;
};

struct cudaMemcpy3DParms {
  void* srcArray;  // Always null, as there are no arrays.
  cudaPos srcPos;
  cudaPitchedPtr srcPtr;
  void* dstArray;
  cudaPos dstPos;
  cudaPitchedPtr dstPtr;
  cudaExtent extent;
  cudaMemcpyKind kind;
};

struct cudaUUID_t {
  char bytes[16];
};

struct cudaDeviceProp {
  char name[256];
  cudaUUID_t uuid;
  char gcnArchName[256];  // HIP's.
  size_t totalGlobalMem, totalConstMem, sharedMemPerBlock, sharedMemPerBlockOptin;
  size_t sharedMemPerMultiprocessor, memPitch, textureAlignment;
  int major, minor, multiProcessorCount, warpSize;
  int maxThreadsPerBlock, maxThreadsDim[3], maxGridSize[3];
  int maxThreadsPerMultiProcessor, maxBlocksPerMultiProcessor, regsPerBlock, regsPerMultiprocessor;
  int clockRate, memoryClockRate, memoryBusWidth, l2CacheSize;
  int integrated, canMapHostMemory, unifiedAddressing, managedMemory, concurrentManagedAccess;
  int pageableMemoryAccess, computeMode, concurrentKernels, deviceOverlap, asyncEngineCount;
  int kernelExecTimeoutEnabled, ECCEnabled, tccDriver, cooperativeLaunch, isMultiGpuBoard;
  int streamPrioritiesSupported, pciBusID, pciDeviceID, pciDomainID;
  int maxTexture1D, maxTexture2D[2], maxTexture3D[3], maxTexture1DLayered[2],
      maxTexture2DLayered[3];
  int surfaceAlignment, computePreemptionSupported, cooperativeMultiDeviceLaunch;
};

// Each attribute's name after "cudaDevAttr", its number and the property that it reads.
#define __CU_ATTRIBUTES(row)                                                                       \
  row(MaxThreadsPerBlock, 1, maxThreadsPerBlock) row(MaxBlockDimX, 2, maxThreadsDim[0]) row(       \
      MaxBlockDimY, 3, maxThreadsDim[1]) row(MaxBlockDimZ, 4, maxThreadsDim[2])                    \
      row(MaxGridDimX, 5, maxGridSize[0]) row(MaxGridDimY, 6, maxGridSize[1]) row(                 \
          MaxGridDimZ, 7, maxGridSize[2]) row(MaxSharedMemoryPerBlock, 8, sharedMemPerBlock)       \
          row(TotalConstantMemory, 9, totalConstMem) row(WarpSize, 10, warpSize)                   \
              row(MaxRegistersPerBlock, 12, regsPerBlock) row(ClockRate, 13, clockRate) row(       \
                  GpuOverlap, 15, deviceOverlap) row(MultiProcessorCount, 16, multiProcessorCount) \
                  row(KernelExecTimeout, 17, kernelExecTimeoutEnabled) row(                        \
                      Integrated, 18, integrated) row(CanMapHostMemory, 19, canMapHostMemory)      \
                      row(ComputeMode, 20, computeMode) row(                                       \
                          ConcurrentKernels, 31, concurrentKernels) row(MemoryClockRate, 36,       \
                                                                        memoryClockRate)           \
                          row(GlobalMemoryBusWidth, 37, memoryBusWidth) row(                       \
                              L2CacheSize, 38, l2CacheSize) row(MaxThreadsPerMultiProcessor, 39,   \
                                                                maxThreadsPerMultiProcessor)       \
                              row(AsyncEngineCount, 40, asyncEngineCount)                          \
                                  row(UnifiedAddressing, 41, unifiedAddressing) row(               \
                                      ComputeCapabilityMajor, 75, major)                           \
                                      row(ComputeCapabilityMinor, 76, minor) row(                  \
                                          MaxSharedMemoryPerMultiprocessor, 81,                    \
                                          sharedMemPerMultiprocessor)                              \
                                          row(ManagedMemory, 83, managedMemory) row(               \
                                              PageableMemoryAccess, 88, pageableMemoryAccess)      \
                                              row(ConcurrentManagedAccess, 89,                     \
                                                  concurrentManagedAccess)                         \
                                                  row(CooperativeLaunch, 95, cooperativeLaunch)    \
                                                      row(MaxSharedMemoryPerBlockOptin, 97,        \
                                                          sharedMemPerBlockOptin)

#define __CU_ATTRIBUTE_NUMBER(name, number, property) cudaDevAttr##name = number,
enum cudaDeviceAttr { __CU_ATTRIBUTES(__CU_ATTRIBUTE_NUMBER) };
// NOLINTEND

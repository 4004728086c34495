// The rest of the runtime API, in terms of its C functions. All streams share one queue, which runs
// commands in the order of the calls, so an asynchronous call is the plain one and a hint is
// nothing.
#pragma once

template <typename T>
cudaError_t cudaMalloc(T** pointer, size_t size) {
  return cudaMalloc((void**)pointer, size);
}
template <typename T>
cudaError_t cudaMallocAsync(T** pointer, size_t size, cudaStream_t) {
  return cudaMalloc(pointer, size);
}
template <typename T>
cudaError_t cudaMallocPitch(T** pointer, size_t* pitch, size_t width, size_t height) {
  return cudaMallocPitch((void**)pointer, pitch, width, height);
}
template <typename T>
cudaError_t cudaMallocManaged(T** pointer, size_t size, unsigned flags = cudaMemAttachGlobal) {
  return cudaMallocManaged((void**)pointer, size, flags);
}
template <typename T>
cudaError_t cudaMallocHost(T** pointer, size_t size, unsigned = 0) {
  return cudaMallocHost((void**)pointer, size);
}
template <typename T>
cudaError_t cudaHostAlloc(T** pointer, size_t size, unsigned) {
  return cudaMallocHost(pointer, size);
}
template <typename T>
cudaError_t cudaHostGetDevicePointer(T** pointer, void* host, unsigned flags) {
  return cudaHostGetDevicePointer((void**)pointer, host, flags);
}
inline cudaError_t cudaFreeAsync(void* pointer, cudaStream_t) { return cudaFree(pointer); }

inline cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t size, cudaMemcpyKind kind,
                                   cudaStream_t = nullptr) {
  return cudaMemcpy(to, from, size, kind);
}
inline cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                                     size_t width, size_t height, cudaMemcpyKind kind,
                                     cudaStream_t = nullptr) {
  return cudaMemcpy2D(to, to_pitch, from, from_pitch, width, height, kind);
}
inline cudaError_t cudaMemsetAsync(void* to, int byte, size_t size, cudaStream_t = nullptr) {
  return cudaMemset(to, byte, size);
}

inline cudaExtent make_cudaExtent(size_t width, size_t height, size_t depth) {
  return {width, height, depth};
}
inline cudaPos make_cudaPos(size_t x, size_t y, size_t z) { return {x, y, z}; }
inline cudaPitchedPtr make_cudaPitchedPtr(void* start, size_t pitch, size_t width, size_t height) {
  return {start, pitch, width, height};
}
inline cudaError_t cudaMalloc3D(cudaPitchedPtr* box, cudaExtent size) {
  *box = {nullptr, 0, size.width, size.height};
  return cudaMallocPitch(&box->ptr, &box->pitch, size.width, size.height * size.depth);
}
inline char* __cu_slice(cudaPitchedPtr box, cudaPos corner, size_t z) {
  return static_cast<char*>(box.ptr) + ((corner.z + z) * box.ysize + corner.y) * box.pitch +
         corner.x;
}
inline cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* copy) {
  cudaError_t status = cudaSuccess;
  for (size_t z = 0; z < copy->extent.depth && status == cudaSuccess; ++z) {
    status = cudaMemcpy2D(__cu_slice(copy->dstPtr, copy->dstPos, z), copy->dstPtr.pitch,
                          __cu_slice(copy->srcPtr, copy->srcPos, z), copy->srcPtr.pitch,
                          copy->extent.width, copy->extent.height, copy->kind);
  }
  return status;
}
inline cudaError_t cudaMemset3D(cudaPitchedPtr box, int byte, cudaExtent size) {
  cudaError_t status = cudaSuccess;
  for (size_t z = 0; z < size.depth && status == cudaSuccess; ++z)
    status = cudaMemset2D(__cu_slice(box, {}, z), box.pitch, byte, size.width, size.height);
  return status;
}
inline cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* copy, cudaStream_t = nullptr) {
  return cudaMemcpy3D(copy);
}
inline cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int byte, size_t width, size_t height,
                                     cudaStream_t = nullptr) {
  return cudaMemset2D(to, pitch, byte, width, height);
}
inline cudaError_t cudaMemset3DAsync(cudaPitchedPtr box, int byte, cudaExtent size,
                                     cudaStream_t = nullptr) {
  return cudaMemset3D(box, byte, size);
}

template <typename T>
cudaError_t cudaGetSymbolAddress(void** pointer, const T& symbol) {
  return cudaGetSymbolAddress(pointer, (const void*)&symbol);
}
template <typename T>
cudaError_t cudaGetSymbolSize(size_t* size, const T& symbol) {
  return cudaGetSymbolSize(size, (const void*)&symbol);
}
template <typename T>
cudaError_t cudaMemcpyToSymbol(const T& symbol, const void* from, size_t size, size_t offset = 0,
                               cudaMemcpyKind kind = cudaMemcpyHostToDevice) {
  return cudaMemcpyToSymbol((const void*)&symbol, from, size, offset, kind);
}
template <typename T>
cudaError_t cudaMemcpyFromSymbol(void* to, const T& symbol, size_t size, size_t offset = 0,
                                 cudaMemcpyKind kind = cudaMemcpyDeviceToHost) {
  return cudaMemcpyFromSymbol(to, (const void*)&symbol, size, offset, kind);
}
template <typename T>
cudaError_t cudaMemcpyToSymbolAsync(const T& symbol, const void* from, size_t size,
                                    size_t offset = 0, cudaMemcpyKind kind = cudaMemcpyHostToDevice,
                                    cudaStream_t = nullptr) {
  return cudaMemcpyToSymbol(symbol, from, size, offset, kind);
}
template <typename T>
cudaError_t cudaMemcpyFromSymbolAsync(void* to, const T& symbol, size_t size, size_t offset = 0,
                                      cudaMemcpyKind kind = cudaMemcpyDeviceToHost,
                                      cudaStream_t = nullptr) {
  return cudaMemcpyFromSymbol(to, symbol, size, offset, kind);
}

inline cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp*) {
  return cudaGetDevice(device);
}
inline cudaError_t cudaDeviceCanAccessPeer(int* can, int device, int peer) {
  *can = 0;
  return cudaSetDevice(device | peer);
}
inline cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* config) {
  *config = cudaSharedMemBankSizeFourByte;
  return cudaSuccess;
}
inline cudaError_t cudaThreadSynchronize() { return cudaDeviceSynchronize(); }
inline cudaError_t cudaThreadExit() { return cudaDeviceReset(); }
inline cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned) {
  return cudaStreamCreate(stream);
}
inline cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned, int) {
  return cudaStreamCreate(stream);
}
inline cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  if (least != nullptr) *least = 0;
  if (greatest != nullptr) *greatest = 0;
  return cudaSuccess;
}
inline cudaError_t cudaEventCreate(cudaEvent_t* event, unsigned flags = cudaEventDefault) {
  return cudaEventCreateWithFlags(event, flags);
}

template <typename Kernel>
cudaError_t cudaLaunchKernel(Kernel* kernel, dim3 grid, dim3 block, void** arguments,
                             size_t shared_bytes = 0, cudaStream_t stream = nullptr) {
  return cudaLaunchKernel((const void*)kernel, grid, block, arguments, shared_bytes, stream);
}
template <typename Kernel>
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, Kernel* kernel) {
  return cudaFuncGetAttributes(attributes, (const void*)kernel);
}

// Vulkan does not tell of registers, so occupancy follows from threads alone.
template <typename Kernel>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, Kernel, int block_size,
                                                          size_t) {
  if (block_size <= 0) return cudaErrorInvalidValue;
  const cudaError_t status =
      cudaDeviceGetAttribute(blocks, cudaDevAttrMaxThreadsPerMultiProcessor, 0);
  if (status == cudaSuccess) *blocks /= block_size;
  return status;
}
template <typename Kernel>
cudaError_t cudaOccupancyMaxPotentialBlockSize(int* blocks, int* block_size, Kernel, size_t = 0,
                                               int largest = 0) {
  const cudaError_t status = cudaDeviceGetAttribute(block_size, cudaDevAttrMaxThreadsPerBlock, 0);
  if (status != cudaSuccess) return status;
  if (largest > 0 && largest < *block_size) *block_size = largest;
  return cudaDeviceGetAttribute(blocks, cudaDevAttrMultiProcessorCount, 0);
}

#define __CU_HINT(name, ...) \
  inline cudaError_t name(__VA_ARGS__) { return cudaSuccess; }

__CU_HINT(cudaSetDeviceFlags, unsigned)
__CU_HINT(cudaDeviceSetCacheConfig, cudaFuncCache)
__CU_HINT(cudaDeviceSetSharedMemConfig, cudaSharedMemConfig)
__CU_HINT(cudaStreamWaitEvent, cudaStream_t, cudaEvent_t, unsigned = 0)
__CU_HINT(cudaStreamAttachMemAsync, cudaStream_t, void*, size_t = 0, unsigned = cudaMemAttachSingle)
__CU_HINT(cudaHostRegister, void*, size_t, unsigned)
__CU_HINT(cudaHostUnregister, void*)
__CU_HINT(cudaMemPrefetchAsync, const void*, size_t, int, cudaStream_t = nullptr)
__CU_HINT(cudaMemPrefetchAsync, const void*, size_t, cudaMemLocation, unsigned,
          cudaStream_t = nullptr)
__CU_HINT(cudaMemAdvise, const void*, size_t, cudaMemoryAdvise, int)
__CU_HINT(cudaMemAdvise, const void*, size_t, cudaMemoryAdvise, cudaMemLocation)
__CU_HINT(cudaProfilerStart, void)
__CU_HINT(cudaProfilerStop, void)
template <typename Kernel>
__CU_HINT(cudaFuncSetCacheConfig, Kernel, cudaFuncCache)
template <typename Kernel>
__CU_HINT(cudaFuncSetAttribute, Kernel, cudaFuncAttribute, int)

// A thread's place in its grid, barriers and fences.
#pragma once

__device__ size_t __spirv_BuiltInLocalInvocationId(int dimension);
__device__ size_t __spirv_BuiltInWorkgroupId(int dimension);
__device__ size_t __spirv_BuiltInWorkgroupSize(int dimension);
__device__ size_t __spirv_BuiltInNumWorkgroups(int dimension);
__device__ void __spirv_ControlBarrier(int execution_scope, int memory_scope, int semantics);
__device__ void __spirv_MemoryBarrier(int scope, int semantics);

// These are variables and no macros, because host code often has its own of the same names.
#define __CU_INDEX(name, builtin)                                           \
  struct __cu_##name {                                                      \
    __declspec(property(get = __x)) unsigned x;                             \
    __declspec(property(get = __y)) unsigned y;                             \
    __declspec(property(get = __z)) unsigned z;                             \
    static __CU_DEVICE unsigned __x() { return builtin(0); }                \
    static __CU_DEVICE unsigned __y() { return builtin(1); }                \
    static __CU_DEVICE unsigned __z() { return builtin(2); }                \
    __CU_DEVICE operator uint3() const { return {__x(), __y(), __z()}; }    \
    __CU_DEVICE operator dim3() const { return dim3(__x(), __y(), __z()); } \
  };                                                                        \
  static constexpr __cu_##name name{};

__CU_INDEX(threadIdx, __spirv_BuiltInLocalInvocationId)
__CU_INDEX(blockIdx, __spirv_BuiltInWorkgroupId)
__CU_INDEX(blockDim, __spirv_BuiltInWorkgroupSize)
__CU_INDEX(gridDim, __spirv_BuiltInNumWorkgroups)

static constexpr int warpSize = 32;

namespace __cu {
// SPIR-V's numbers.
enum : int { kSystem = 0, kDevice = 1, kBlock = 2 };
enum : int { kRelaxed = 0, kAllMemory = 0x310 };
}  // namespace __cu

__CU_DEVICE void __syncthreads() {
  __spirv_ControlBarrier(__cu::kBlock, __cu::kBlock, __cu::kAllMemory);
}
__CU_DEVICE void __threadfence_block() { __spirv_MemoryBarrier(__cu::kBlock, __cu::kAllMemory); }
__CU_DEVICE void __threadfence() { __spirv_MemoryBarrier(__cu::kDevice, __cu::kAllMemory); }
__CU_DEVICE void __threadfence_system() { __threadfence(); }

__device__ int __spirv_AtomicIAdd(int*, int scope, int semantics, int value);
__device__ int __spirv_AtomicExchange(int*, int scope, int semantics, int value);

__CU_DEVICE int __syncthreads_count(int predicate) {
  __shared__ int count;
  // Any thread may have returned, so each clears the count.
  __spirv_AtomicExchange(&count, __cu::kBlock, __cu::kRelaxed, 0);
  __syncthreads();
  if (predicate != 0) __spirv_AtomicIAdd(&count, __cu::kBlock, __cu::kRelaxed, 1);
  __syncthreads();
  const int total = count;
  __syncthreads();
  return total;
}
__CU_DEVICE int __syncthreads_or(int predicate) { return __syncthreads_count(predicate) != 0; }
__CU_DEVICE int __syncthreads_and(int predicate) { return __syncthreads_count(!predicate) == 0; }

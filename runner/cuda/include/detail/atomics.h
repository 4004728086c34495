#pragma once

#include "threads.h"

// Vulkan has no scope wider than the device.
#define __CU_IN_EACH_SCOPE(define, name, ...)                                              \
  define(name, __cu::kDevice, __VA_ARGS__) define(name##_block, __cu::kBlock, __VA_ARGS__) \
      define(name##_system, __cu::kDevice, __VA_ARGS__)

#define __CU_UPDATE(name, scope, T, op)                               \
  __device__ T __spirv_Atomic##op(T*, int, int, T);                   \
  __CU_DEVICE T name(T* address, T value) {                           \
    return __spirv_Atomic##op(address, scope, __cu::kRelaxed, value); \
  }
#define __CU_COMPARE(name, scope, T)                                                            \
  __device__ T __spirv_AtomicCompareExchange(T*, int, int, int, T, T);                          \
  __CU_DEVICE T name(T* address, T expected, T value) {                                         \
    return __spirv_AtomicCompareExchange(address, scope, __cu::kRelaxed, __cu::kRelaxed, value, \
                                         expected);                                             \
  }
#define __CU_WRAPPING(name, scope, next)                                                         \
  __CU_DEVICE unsigned name(unsigned* address, unsigned limit) {                                 \
    unsigned seen = __spirv_AtomicOr(address, scope, __cu::kRelaxed, 0u);                        \
    for (;;) {                                                                                   \
      const unsigned old = seen;                                                                 \
      seen = __spirv_AtomicCompareExchange(address, scope, __cu::kRelaxed, __cu::kRelaxed, next, \
                                           old);                                                 \
      if (seen == old) return old;                                                               \
    }                                                                                            \
  }

#define __CU_INTEGER_ATOMICS(T, sign)                      \
  __CU_IN_EACH_SCOPE(__CU_UPDATE, atomicAdd, T, IAdd)      \
  __CU_IN_EACH_SCOPE(__CU_UPDATE, atomicSub, T, ISub)      \
  __CU_IN_EACH_SCOPE(__CU_UPDATE, atomicExch, T, Exchange) \
  __CU_IN_EACH_SCOPE(__CU_UPDATE, atomicMin, T, sign##Min) \
  __CU_IN_EACH_SCOPE(__CU_UPDATE, atomicMax, T, sign##Max) \
  __CU_IN_EACH_SCOPE(__CU_UPDATE, atomicAnd, T, And)       \
  __CU_IN_EACH_SCOPE(__CU_UPDATE, atomicOr, T, Or)         \
  __CU_IN_EACH_SCOPE(__CU_UPDATE, atomicXor, T, Xor)       \
  __CU_IN_EACH_SCOPE(__CU_COMPARE, atomicCAS, T)

__CU_INTEGER_ATOMICS(int, S)
__CU_INTEGER_ATOMICS(unsigned, U)
__CU_INTEGER_ATOMICS(unsigned long long, U)
__CU_IN_EACH_SCOPE(__CU_UPDATE, atomicMin, long long, SMin)
__CU_IN_EACH_SCOPE(__CU_UPDATE, atomicMax, long long, SMax)
__CU_IN_EACH_SCOPE(__CU_COMPARE, atomicCAS, unsigned short)
__CU_IN_EACH_SCOPE(__CU_WRAPPING, atomicInc, old >= limit ? 0u : old + 1)
__CU_IN_EACH_SCOPE(__CU_WRAPPING, atomicDec, old == 0 || old > limit ? limit : old - 1)

__CU_IN_EACH_SCOPE(__CU_UPDATE, atomicExch, float, Exchange)
__CU_IN_EACH_SCOPE(__CU_UPDATE, atomicAdd, float, FAddEXT)
__CU_IN_EACH_SCOPE(__CU_UPDATE, atomicAdd, double, FAddEXT)

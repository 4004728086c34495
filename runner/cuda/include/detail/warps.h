// Warp functions, built on three operations that the translator gives 32 lanes on any device.
#pragma once

#include "intrinsics.h"
#include "maths.h"
#include "threads.h"

extern "C" {
// The low half of each result is its value, and the high half is 1 if the lanes can never meet.
__device__ unsigned long long __clprintf2vk_warp_shuffle(unsigned mask, unsigned value, int lane);
__device__ unsigned long long __clprintf2vk_warp_ballot(unsigned mask, unsigned value, int);
__device__ unsigned long long __clprintf2vk_warp_converge(unsigned, unsigned, int);
}

namespace __cu {

__CU_DEVICE int Lane() {
  return (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) % warpSize;
}

__CU_DEVICE unsigned Met(unsigned long long result) {
  if (result >> 32 != 0)
    __assert_fail("every thread in the mask calls a warp function with that mask", "", 0, "");
  return result;
}

template <typename T>
__CU_DEVICE unsigned long long BitsOf(T value) {
  static_assert(sizeof(T) <= 8, "a warp function takes values of at most 8 bytes");
  unsigned long long bits = 0;
  __builtin_memcpy(&bits, &value, sizeof(T));
  return bits;
}

template <typename T>
__CU_DEVICE T TakeFrom(unsigned mask, T value, int lane) {
  unsigned long long bits = Met(__clprintf2vk_warp_shuffle(mask, BitsOf(value), lane));
  if (sizeof(T) > 4)
    bits = Join(Met(__clprintf2vk_warp_shuffle(mask, BitsOf(value) >> 32, lane)), bits);
  __builtin_memcpy(&value, &bits, sizeof(T));
  return value;
}

// The lane that each kind of shuffle reads, where the warp is cut into parts of `width` lanes.
__CU_DEVICE int At(int source, int width) { return (Lane() & -width) | (source & (width - 1)); }
__CU_DEVICE int Up(unsigned delta, int width) {
  return delta % warpSize <= (Lane() & (width - 1)) ? Lane() - delta % warpSize : Lane();
}
__CU_DEVICE int Down(unsigned delta, int width) {
  return (Lane() & (width - 1)) + delta % warpSize < width ? Lane() + delta % warpSize : Lane();
}
__CU_DEVICE int Across(int bits, int width) {
  const int other = Lane() ^ (bits & (warpSize - 1));
  return other <= (Lane() | (width - 1)) ? other : Lane();
}

}  // namespace __cu

__CU_DEVICE unsigned __activemask() { return __clprintf2vk_warp_converge(0, 0, 0); }

__CU_DEVICE unsigned __ballot_sync(unsigned mask, int predicate) {
  return __cu::Met(__clprintf2vk_warp_ballot(mask, predicate, 0));
}
__CU_DEVICE void __syncwarp(unsigned mask = ~0u) { __ballot_sync(mask, 0); }
__CU_DEVICE int __any_sync(unsigned mask, int predicate) {
  return __ballot_sync(mask, predicate) != 0;
}
__CU_DEVICE int __all_sync(unsigned mask, int predicate) { return !__any_sync(mask, !predicate); }
__CU_DEVICE int __uni_sync(unsigned mask, int predicate) {
  return __any_sync(mask, predicate) != __any_sync(mask, !predicate);
}

// The forms without a mask are HIP's, and those of CUDA before version 9.
__CU_DEVICE unsigned __ballot(int predicate) { return __ballot_sync(__activemask(), predicate); }
__CU_DEVICE int __any(int predicate) { return __any_sync(__activemask(), predicate); }
__CU_DEVICE int __all(int predicate) { return __all_sync(__activemask(), predicate); }

#define __CU_SHUFFLE(T, name, Operand, source)                                               \
  __CU_DEVICE T name##_sync(unsigned mask, T value, Operand operand, int width = warpSize) { \
    return __cu::TakeFrom(mask, value, __cu::source(operand, width));                        \
  }                                                                                          \
  __CU_DEVICE T name(T value, Operand operand, int width = warpSize) {                       \
    return name##_sync(__activemask(), value, operand, width);                               \
  }
#define __CU_SHUFFLES(T)                       \
  __CU_SHUFFLE(T, __shfl, int, At)             \
  __CU_SHUFFLE(T, __shfl_up, unsigned, Up)     \
  __CU_SHUFFLE(T, __shfl_down, unsigned, Down) \
  __CU_SHUFFLE(T, __shfl_xor, int, Across)

__CU_SHUFFLES(int)
__CU_SHUFFLES(unsigned)
__CU_SHUFFLES(long)
__CU_SHUFFLES(unsigned long)
__CU_SHUFFLES(long long)
__CU_SHUFFLES(unsigned long long)
__CU_SHUFFLES(float)
__CU_SHUFFLES(double)

template <typename T>
__CU_DEVICE unsigned __match_any_sync(unsigned mask, T value) {
  unsigned own = 0;
  for (unsigned left = __ballot_sync(mask, 1); left != 0;) {
    const T first = __shfl_sync(mask, value, __ffs(left) - 1);
    const bool matches = __cu::BitsOf(first) == __cu::BitsOf(value);
    const unsigned same = __ballot_sync(mask, matches);
    if (matches) own = same;
    left &= ~same;
  }
  return own;
}

template <typename T>
__CU_DEVICE unsigned __match_all_sync(unsigned mask, T value, int* all_match) {
  const unsigned same = __match_any_sync(mask, value);
  *all_match = same == __ballot_sync(mask, 1);
  return *all_match ? mask : 0;
}

#define __CU_REDUCTION(name, T, combined)                        \
  __CU_DEVICE T __reduce_##name##_sync(unsigned mask, T value) { \
    unsigned left = __ballot_sync(mask, 1);                      \
    T a = __shfl_sync(mask, value, __ffs(left) - 1);             \
    while ((left &= left - 1) != 0) {                            \
      const T b = __shfl_sync(mask, value, __ffs(left) - 1);     \
      a = combined;                                              \
    }                                                            \
    return a;                                                    \
  }

__CU_REDUCTION(add, int, a + b)
__CU_REDUCTION(add, unsigned, a + b)
__CU_REDUCTION(min, int, min(a, b))
__CU_REDUCTION(min, unsigned, min(a, b))
__CU_REDUCTION(max, int, max(a, b))
__CU_REDUCTION(max, unsigned, max(a, b))
__CU_REDUCTION(and, unsigned, a& b)
__CU_REDUCTION(or, unsigned, a | b)
__CU_REDUCTION(xor, unsigned, a ^ b)

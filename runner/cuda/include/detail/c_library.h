// The device's part of the C and C++ libraries. The translator knows by name the functions that
// have no body here.
#pragma once

#include <stddef.h>

#define __CU_MATHS_1(name)        \
  __device__ double name(double); \
  __device__ float name##f(float);
#define __CU_MATHS_2(name)                \
  __device__ double name(double, double); \
  __device__ float name##f(float, float);

#define __CU_OTHER_MATHS(T, f)                                                     \
  __device__ T fma##f(T, T, T);                                                    \
  __device__ T ldexp##f(T, int);                                                   \
  __device__ T frexp##f(T, int*);                                                  \
  __device__ T modf##f(T, T*);                                                     \
  __device__ T remquo##f(T, T, int*);                                              \
  __CU_DEVICE int ilogb##f(T x) { return __spirv_ocl_ilogb(x); }                   \
  __CU_DEVICE T nearbyint##f(T x) { return rint##f(x); }                           \
  __CU_DEVICE T scalbn##f(T x, int n) { return ldexp##f(x, n); }                   \
  __CU_DEVICE T scalbln##f(T x, long n) {                                          \
    return ldexp##f(x, n < -9999 ? -9999 : n > 9999 ? 9999 : static_cast<int>(n)); \
  }                                                                                \
  __CU_DEVICE long lrint##f(T x) { return rint##f(x); }                            \
  __CU_DEVICE long long llrint##f(T x) { return rint##f(x); }                      \
  __CU_DEVICE long lround##f(T x) { return round##f(x); }                          \
  __CU_DEVICE long long llround##f(T x) { return round##f(x); }                    \
  __CU_DEVICE T nan##f(const char*) { return __builtin_nan##f(""); }               \
  __CU_DEVICE void sincos##f(T x, T* sine, T* cosine) {                            \
    *sine = sin##f(x);                                                             \
    *cosine = cos##f(x);                                                           \
  }

__device__ int __spirv_ocl_ilogb(float);
__device__ int __spirv_ocl_ilogb(double);

extern "C" {
// clang-format off
__CU_MATHS_1(acos) __CU_MATHS_1(acosh) __CU_MATHS_1(asin) __CU_MATHS_1(asinh) __CU_MATHS_1(atan)
__CU_MATHS_1(atanh) __CU_MATHS_1(cbrt) __CU_MATHS_1(ceil) __CU_MATHS_1(cos) __CU_MATHS_1(cosh)
__CU_MATHS_1(cospi) __CU_MATHS_1(erf) __CU_MATHS_1(erfc) __CU_MATHS_1(exp) __CU_MATHS_1(exp10)
__CU_MATHS_1(exp2) __CU_MATHS_1(expm1) __CU_MATHS_1(fabs) __CU_MATHS_1(floor) __CU_MATHS_1(lgamma)
__CU_MATHS_1(log) __CU_MATHS_1(log10) __CU_MATHS_1(log1p) __CU_MATHS_1(log2) __CU_MATHS_1(logb)
__CU_MATHS_1(rint) __CU_MATHS_1(round) __CU_MATHS_1(rsqrt) __CU_MATHS_1(sin) __CU_MATHS_1(sinh)
__CU_MATHS_1(sinpi) __CU_MATHS_1(sqrt) __CU_MATHS_1(tan) __CU_MATHS_1(tanh) __CU_MATHS_1(tgamma)
__CU_MATHS_1(trunc)
__CU_MATHS_2(atan2) __CU_MATHS_2(copysign) __CU_MATHS_2(fdim) __CU_MATHS_2(fmax) __CU_MATHS_2(fmin)
__CU_MATHS_2(fmod) __CU_MATHS_2(hypot) __CU_MATHS_2(nextafter) __CU_MATHS_2(pow)
__CU_MATHS_2(remainder)
__CU_OTHER_MATHS(double, ) __CU_OTHER_MATHS(float, f)

__CU_DEVICE int abs(int x) { return x < 0 ? -x : x; }
// clang-format on
__CU_DEVICE long labs(long x) { return x < 0 ? -x : x; }
__CU_DEVICE long long llabs(long long x) { return x < 0 ? -x : x; }

__device__ int printf(const char* format, ...);
__device__ __attribute__((noreturn)) void __assert_fail(const char* condition, const char* file,
                                                        unsigned line, const char* function);
__device__ __attribute__((noreturn)) void __trap();

__CU_DEVICE void* memcpy(void* to, const void* from, size_t size) {
  return __builtin_memcpy(to, from, size);
}
__CU_DEVICE void* memset(void* to, int byte, size_t size) {
  for (size_t i = 0; i < size; ++i) static_cast<char*>(to)[i] = static_cast<char>(byte);
  return to;
}

// The translator refuses a kernel that reaches one of these two, and says why.
__device__ void* __clprintf2vk_heap();
__device__ long long __clprintf2vk_clock();
__CU_DEVICE void* malloc(size_t) { return __clprintf2vk_heap(); }
__CU_DEVICE void free(void*) { __clprintf2vk_heap(); }
__CU_DEVICE long clock() { return __clprintf2vk_clock(); }
__CU_DEVICE long long clock64() { return __clprintf2vk_clock(); }
__CU_DEVICE void __nanosleep(unsigned) {}
}

// The C++ library has these overloads for the host alone.
__CU_DEVICE long abs(long x) { return labs(x); }
__CU_DEVICE long long abs(long long x) { return llabs(x); }
__CU_DEVICE float frexp(float x, int* exponent) { return frexpf(x, exponent); }
__CU_DEVICE float modf(float x, float* whole) { return modff(x, whole); }
__CU_DEVICE float remquo(float x, float y, int* quotient) { return remquof(x, y, quotient); }

__CU_DEVICE void* operator new(size_t) { return __clprintf2vk_heap(); }
__CU_DEVICE void* operator new[](size_t) { return __clprintf2vk_heap(); }
__CU_DEVICE void operator delete(void*) noexcept { __clprintf2vk_heap(); }
__CU_DEVICE void operator delete[](void*) noexcept { __clprintf2vk_heap(); }
__CU_DEVICE void operator delete(void*, size_t) noexcept { __clprintf2vk_heap(); }
__CU_DEVICE void operator delete[](void*, size_t) noexcept { __clprintf2vk_heap(); }
__CU_DEVICE void* operator new(size_t, void* place) noexcept { return place; }
__CU_DEVICE void* operator new[](size_t, void* place) noexcept { return place; }

// Half-precision types. Arithmetic is done in float and rounded, which gives the same results.
#pragma once
#pragma clang system_header

#include "cuda_runtime.h"

struct __half_raw {
  unsigned short x;
};

struct __half {
  _Float16 __value;

  __half() = default;
  template <typename T, typename = typename std::enable_if<std::is_arithmetic<T>::value>::type>
  __CU_BOTH __half(T number) : __value(static_cast<_Float16>(number)) {}
  __CU_BOTH __half(__half_raw raw) : __value(__builtin_bit_cast(_Float16, raw)) {}
  __CU_BOTH operator float() const { return __value; }
  __CU_BOTH operator __half_raw() const { return __builtin_bit_cast(__half_raw, __value); }
};

struct alignas(4) __half2 {
  __half x, y;

  __half2() = default;
  __CU_BOTH __half2(__half low, __half high) : x(low), y(high) {}
};

using half = __half;
using half2 = __half2;

__CU_BOTH float __half2float(__half x) { return x; }
__CU_BOTH __half __float2half(float x) { return x; }
__CU_BOTH __half __float2half_rn(float x) { return x; }
__CU_BOTH __half __double2half(double x) { return x; }
__CU_BOTH __half __int2half_rn(int x) { return x; }
__CU_BOTH __half __uint2half_rn(unsigned x) { return x; }
__CU_DEVICE int __half2int_rn(__half x) { return __float2int_rn(x); }
__CU_DEVICE int __half2int_rz(__half x) { return __float2int_rz(x); }
__CU_DEVICE int __half2int_ru(__half x) { return __float2int_ru(x); }
__CU_DEVICE int __half2int_rd(__half x) { return __float2int_rd(x); }
__CU_BOTH short __half_as_short(__half x) { return __builtin_bit_cast(short, x); }
__CU_BOTH unsigned short __half_as_ushort(__half x) { return __half_as_short(x); }
__CU_BOTH __half __short_as_half(short x) { return __builtin_bit_cast(__half, x); }
__CU_BOTH __half __ushort_as_half(unsigned short x) { return __short_as_half(x); }

#define CUDART_ZERO_FP16 __ushort_as_half(0)
#define CUDART_ONE_FP16 __ushort_as_half(0x3C00)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7BFF)
#define CUDART_INF_FP16 __ushort_as_half(0x7C00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7FFF)

#define __CU_ROUNDED_HALF(name, import) \
  __device__ _Float16 import(float);    \
  __CU_DEVICE __half name(float x) { return __builtin_bit_cast(__half, import(x)); }

__CU_ROUNDED_HALF(__float2half_rz, __spirv_FConvert_Rhalf_rtz)
__CU_ROUNDED_HALF(__float2half_ru, __spirv_FConvert_Rhalf_rtp)
__CU_ROUNDED_HALF(__float2half_rd, __spirv_FConvert_Rhalf_rtn)

__CU_BOTH __half2 make_half2(__half x, __half y) { return {x, y}; }
__CU_BOTH __half2 __halves2half2(__half x, __half y) { return {x, y}; }
__CU_BOTH __half2 __half2half2(__half x) { return {x, x}; }
__CU_BOTH __half2 __float2half2_rn(float x) { return {x, x}; }
__CU_BOTH __half2 __floats2half2_rn(float x, float y) { return {x, y}; }
__CU_BOTH __half2 __float22half2_rn(float2 a) { return {a.x, a.y}; }
__CU_BOTH float2 __half22float2(__half2 a) { return {a.x, a.y}; }
__CU_BOTH __half __low2half(__half2 a) { return a.x; }
__CU_BOTH __half __high2half(__half2 a) { return a.y; }
__CU_BOTH float __low2float(__half2 a) { return a.x; }
__CU_BOTH float __high2float(__half2 a) { return a.y; }
__CU_BOTH __half2 __low2half2(__half2 a) { return {a.x, a.x}; }
__CU_BOTH __half2 __high2half2(__half2 a) { return {a.y, a.y}; }
__CU_BOTH __half2 __lows2half2(__half2 a, __half2 b) { return {a.x, b.x}; }
__CU_BOTH __half2 __highs2half2(__half2 a, __half2 b) { return {a.y, b.y}; }
__CU_BOTH __half2 __lowhigh2highlow(__half2 a) { return {a.y, a.x}; }

#define __CU_HALF_BINARY(name, pair_name, result)      \
  __CU_BOTH __half name(__half first, __half second) { \
    const float a = first, b = second;                 \
    return result;                                     \
  }                                                    \
  __CU_BOTH __half2 pair_name(__half2 a, __half2 b) { return {name(a.x, b.x), name(a.y, b.y)}; }
#define __CU_HALF_ARITHMETIC(op, name, pair_name)                                 \
  __CU_HALF_BINARY(name, pair_name, a op b)                                       \
  __CU_BOTH __half operator op(__half a, __half b) { return name(a, b); }         \
  __CU_BOTH __half2 operator op(__half2 a, __half2 b) { return pair_name(a, b); } \
  __CU_BOTH __half& operator op## = (__half & a, __half b) { return a = a op b; } \
  __CU_BOTH __half2& operator op## = (__half2 & a, __half2 b) { return a = a op b; }

__CU_HALF_ARITHMETIC(+, __hadd, __hadd2)
__CU_HALF_ARITHMETIC(-, __hsub, __hsub2)
__CU_HALF_ARITHMETIC(*, __hmul, __hmul2)
__CU_HALF_ARITHMETIC(/, __hdiv, __h2div)
__CU_HALF_BINARY(__hmin, __hmin2, fminf(a, b))
__CU_HALF_BINARY(__hmax, __hmax2, fmaxf(a, b))

#define __CU_HALF_COMPARISON(name, result)                \
  __CU_BOTH bool __h##name(__half first, __half second) { \
    const float a = first, b = second;                    \
    return result;                                        \
  }                                                       \
  __CU_BOTH __half2 __h##name##2(__half2 a, __half2 b) {  \
    return {__h##name(a.x, b.x), __h##name(a.y, b.y)};    \
  }                                                       \
  __CU_BOTH bool __hb##name##2(__half2 a, __half2 b) {    \
    return __h##name(a.x, b.x) && __h##name(a.y, b.y);    \
  }

__CU_HALF_COMPARISON(eq, a == b)
__CU_HALF_COMPARISON(ne, a<b || a> b)
__CU_HALF_COMPARISON(lt, a < b)
__CU_HALF_COMPARISON(le, a <= b)
__CU_HALF_COMPARISON(gt, a > b)
__CU_HALF_COMPARISON(ge, a >= b)

__CU_BOTH bool __hisnan(__half x) { return std::isnan(__half2float(x)); }
__CU_BOTH int __hisinf(__half x) {
  return !std::isinf(__half2float(x)) ? 0 : x.__value < 0 ? -1 : 1;
}
__CU_BOTH __half __hneg(__half x) { return -__half2float(x); }
__CU_BOTH __half __habs(__half x) { return fabsf(x); }
__CU_BOTH __half2 __hneg2(__half2 a) { return {__hneg(a.x), __hneg(a.y)}; }
__CU_BOTH __half2 __habs2(__half2 a) { return {__habs(a.x), __habs(a.y)}; }
__CU_BOTH __half operator-(__half x) { return __hneg(x); }
__CU_BOTH __half2 operator-(__half2 a) { return __hneg2(a); }

__device__ _Float16 __spirv_ocl_fma(_Float16, _Float16, _Float16);

__CU_DEVICE __half __hfma(__half a, __half b, __half c) {
  return __builtin_bit_cast(__half, __spirv_ocl_fma(a.__value, b.__value, c.__value));
}
__CU_DEVICE __half2 __hfma2(__half2 a, __half2 b, __half2 c) {
  return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)};
}

#define __CU_HALF_MATHS(name, function)                        \
  __CU_DEVICE __half h##name(__half x) { return function(x); } \
  __CU_DEVICE __half2 h2##name(__half2 a) { return {function(a.x), function(a.y)}; }

__CU_HALF_MATHS(ceil, ceilf)
__CU_HALF_MATHS(cos, cosf)
__CU_HALF_MATHS(exp, expf)
__CU_HALF_MATHS(exp10, exp10f)
__CU_HALF_MATHS(exp2, exp2f)
__CU_HALF_MATHS(floor, floorf)
__CU_HALF_MATHS(log, logf)
__CU_HALF_MATHS(log10, log10f)
__CU_HALF_MATHS(log2, log2f)
__CU_HALF_MATHS(rcp, __frcp_rn)
__CU_HALF_MATHS(rint, rintf)
__CU_HALF_MATHS(rsqrt, rsqrtf)
__CU_HALF_MATHS(sin, sinf)
__CU_HALF_MATHS(sqrt, sqrtf)
__CU_HALF_MATHS(tanh, tanhf)
__CU_HALF_MATHS(trunc, truncf)

__CU_SHUFFLES(__half)
__CU_SHUFFLES(__half2)

__CU_DEVICE __half atomicAdd(__half* address, __half value) {
  auto* bits = reinterpret_cast<unsigned short*>(address);
  for (unsigned short seen = 0;;) {
    const __half old = __ushort_as_half(seen);
    seen = atomicCAS(bits, seen, __half_as_ushort(old + value));
    if (seen == __half_as_ushort(old)) return old;
  }
}
__CU_DEVICE __half2 atomicAdd(__half2* address, __half2 value) {
  return {atomicAdd(&address->x, value.x), atomicAdd(&address->y, value.y)};
}

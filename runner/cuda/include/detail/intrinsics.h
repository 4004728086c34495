// Integer intrinsics, casts, conversions, and loads and stores with cache hints.
#pragma once

#define __CU_BIT_CAST(name, To, From) \
  __CU_DEVICE To name(From x) { return __builtin_bit_cast(To, x); }

__CU_BIT_CAST(__float_as_int, int, float)
__CU_BIT_CAST(__float_as_uint, unsigned, float)
__CU_BIT_CAST(__int_as_float, float, int)
__CU_BIT_CAST(__uint_as_float, float, unsigned)
__CU_BIT_CAST(__double_as_longlong, long long, double)
__CU_BIT_CAST(__longlong_as_double, double, long long)

__CU_DEVICE int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
__CU_DEVICE int __double2loint(double x) { return __double_as_longlong(x); }

namespace __cu {
__CU_DEVICE unsigned long long Join(unsigned high, unsigned low) {
  return static_cast<unsigned long long>(high) << 32 | low;
}
}  // namespace __cu

__CU_DEVICE double __hiloint2double(int high, int low) {
  return __longlong_as_double(__cu::Join(high, low));
}

#define __CU_ROUNDED(name, To, From, import) \
  __device__ To import(From);                \
  __CU_DEVICE To name(From x) { return import(x); }
#define __CU_CONVERSION(name, To, From, import)             \
  __CU_ROUNDED(name##_rn, To, From, __spirv_##import##_rte) \
  __CU_ROUNDED(name##_rz, To, From, __spirv_##import##_rtz) \
  __CU_ROUNDED(name##_ru, To, From, __spirv_##import##_rtp) \
  __CU_ROUNDED(name##_rd, To, From, __spirv_##import##_rtn)
// A plain cast saturates.
#define __CU_TO_INTEGER(name, To, F, f)                \
  __CU_DEVICE To name##_rn(F x) { return rint##f(x); } \
  __CU_DEVICE To name##_rz(F x) { return x; }          \
  __CU_DEVICE To name##_ru(F x) { return ceil##f(x); } \
  __CU_DEVICE To name##_rd(F x) { return floor##f(x); }
#define __CU_INTEGER_CONVERSIONS(F, f)                       \
  __CU_TO_INTEGER(__##F##2int, int, F, f)                    \
  __CU_TO_INTEGER(__##F##2uint, unsigned, F, f)              \
  __CU_TO_INTEGER(__##F##2ll, long long, F, f)               \
  __CU_TO_INTEGER(__##F##2ull, unsigned long long, F, f)     \
  __CU_CONVERSION(__int2##F, F, int, ConvertSToF_R##F)       \
  __CU_CONVERSION(__uint2##F, F, unsigned, ConvertUToF_R##F) \
  __CU_CONVERSION(__ll2##F, F, long long, ConvertSToF_R##F)  \
  __CU_CONVERSION(__ull2##F, F, unsigned long long, ConvertUToF_R##F)

__CU_INTEGER_CONVERSIONS(float, f)
__CU_INTEGER_CONVERSIONS(double, )
__CU_CONVERSION(__double2float, float, double, FConvert_Rfloat)

#define __CU_BITS(ll, T, bits)                                                     \
  __CU_DEVICE int __popc##ll(unsigned T x) { return __builtin_popcount##ll(x); }   \
  __CU_DEVICE int __clz##ll(T x) { return x == 0 ? bits : __builtin_clz##ll(x); }  \
  __CU_DEVICE int __ffs##ll(T x) { return x == 0 ? 0 : __builtin_ctz##ll(x) + 1; } \
  __CU_DEVICE unsigned T __brev##ll(unsigned T x) { return __builtin_bitreverse##bits(x); }

__CU_BITS(, int, 32)
__CU_BITS(ll, long long, 64)

__CU_DEVICE unsigned __fns(unsigned mask, unsigned base, int offset) {
  if (offset == 0) return mask >> base & 1 ? base : ~0u;
  const int step = offset > 0 ? 1 : -1;
  for (unsigned bit = base; bit < 32; bit += step) {
    if ((mask >> bit & 1) != 0 && (offset -= step) == 0) return bit;
  }
  return ~0u;
}

__device__ long __spirv_ocl_s_mul_hi(long, long);
__device__ unsigned long __spirv_ocl_u_mul_hi(unsigned long, unsigned long);

__CU_DEVICE int __mulhi(int x, int y) { return static_cast<long long>(x) * y >> 32; }
__CU_DEVICE unsigned __umulhi(unsigned x, unsigned y) { return __cu::Join(0, x) * y >> 32; }
__CU_DEVICE long long __mul64hi(long long x, long long y) { return __spirv_ocl_s_mul_hi(x, y); }
__CU_DEVICE unsigned long long __umul64hi(unsigned long long x, unsigned long long y) {
  return __spirv_ocl_u_mul_hi(x, y);
}
__CU_DEVICE int __mul24(int x, int y) { return (x << 8 >> 8) * static_cast<unsigned>(y << 8 >> 8); }
__CU_DEVICE unsigned __umul24(unsigned x, unsigned y) { return (x & 0xFFFFFF) * (y & 0xFFFFFF); }
__CU_DEVICE int __hadd(int x, int y) { return (x & y) + ((x ^ y) >> 1); }
__CU_DEVICE int __rhadd(int x, int y) { return (x | y) - ((x ^ y) >> 1); }
__CU_DEVICE unsigned __uhadd(unsigned x, unsigned y) { return (x & y) + ((x ^ y) >> 1); }
__CU_DEVICE unsigned __urhadd(unsigned x, unsigned y) { return (x | y) - ((x ^ y) >> 1); }
__CU_DEVICE unsigned __sad(int x, int y, unsigned z) { return x > y ? z + x - y : z + y - x; }
__CU_DEVICE unsigned __usad(unsigned x, unsigned y, unsigned z) {
  return x > y ? z + x - y : z + y - x;
}

__CU_DEVICE unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
  return __cu::Join(high, low) << (shift < 32 ? shift : 32) >> 32;
}
__CU_DEVICE unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
  return __cu::Join(high, low) >> (shift < 32 ? shift : 32);
}
__CU_DEVICE unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return __funnelshift_lc(low, high, shift % 32);
}
__CU_DEVICE unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return __funnelshift_rc(low, high, shift % 32);
}

__CU_DEVICE unsigned __byte_perm(unsigned x, unsigned y, unsigned selector) {
  unsigned result = 0;
  for (int i = 0; i < 4; ++i)
    result |= (__cu::Join(y, x) >> 8 * (selector >> 4 * i & 7) & 0xFF) << 8 * i;
  return result;
}

#define __CU_DOT_PRODUCT(T, Bytes)                                                \
  __CU_DEVICE T __dp4a(Bytes a, Bytes b, T c) {                                   \
    return c + a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;                     \
  }                                                                               \
  __CU_DEVICE T __dp4a(T a, T b, T c) {                                           \
    return __dp4a(__builtin_bit_cast(Bytes, a), __builtin_bit_cast(Bytes, b), c); \
  }

__CU_DOT_PRODUCT(int, char4)
__CU_DOT_PRODUCT(unsigned, uchar4)

#define __CU_HINTED_LOAD(name)           \
  template <typename T>                  \
  __CU_DEVICE T name(const T* address) { \
    return *address;                     \
  }
#define __CU_HINTED_STORE(name)                                               \
  template <typename T>                                                       \
  __CU_DEVICE void name(T* address, typename std::remove_cv<T>::type value) { \
    *address = value;                                                         \
  }

__CU_HINTED_LOAD(__ldg)
__CU_HINTED_LOAD(__ldca)
__CU_HINTED_LOAD(__ldcg)
__CU_HINTED_LOAD(__ldcs)
__CU_HINTED_LOAD(__ldlu)
__CU_HINTED_STORE(__stwb)
__CU_HINTED_STORE(__stcg)
__CU_HINTED_STORE(__stcs)
__CU_HINTED_STORE(__stwt)

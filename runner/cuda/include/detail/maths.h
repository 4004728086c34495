// The maths functions that CUDA adds to C's. An intrinsic is as exact as the function that it is a
// fast form of.
#pragma once

#define __CU_MIN_MAX(Result, A, B)                                         \
  __CU_BOTH Result min(A a, B b) { return (Result)a < (Result)b ? a : b; } \
  __CU_BOTH Result max(A a, B b) { return (Result)a > (Result)b ? a : b; }
#define __CU_INTEGER_MIN_MAX(T)                    \
  __CU_MIN_MAX(T, T, T)                            \
  __CU_MIN_MAX(unsigned T, unsigned T, unsigned T) \
  __CU_MIN_MAX(unsigned T, T, unsigned T)          \
  __CU_MIN_MAX(unsigned T, unsigned T, T)
#define __CU_FLOAT_MIN_MAX(Result, A, B, f)                \
  __CU_BOTH Result min(A a, B b) { return fmin##f(a, b); } \
  __CU_BOTH Result max(A a, B b) { return fmax##f(a, b); }

__CU_INTEGER_MIN_MAX(int)
__CU_INTEGER_MIN_MAX(long)
__CU_INTEGER_MIN_MAX(long long)
__CU_FLOAT_MIN_MAX(float, float, float, f)
__CU_FLOAT_MIN_MAX(double, double, double, )
__CU_FLOAT_MIN_MAX(double, float, double, )
__CU_FLOAT_MIN_MAX(double, double, float, )

#define __CU_NAMED_MIN_MAX(prefix, T)                     \
  __CU_BOTH T prefix##min(T a, T b) { return min(a, b); } \
  __CU_BOTH T prefix##max(T a, T b) { return max(a, b); }

__CU_NAMED_MIN_MAX(u, unsigned)
__CU_NAMED_MIN_MAX(ll, long long)
__CU_NAMED_MIN_MAX(ull, unsigned long long)

// Each operation is a statement of its own, so none is fused with another.
#define __CU_FURTHER_MATHS(T, f, letter)                                                      \
  __CU_DEVICE T __##letter##add_rn(T x, T y) { return x + y; }                                \
  __CU_DEVICE T __##letter##sub_rn(T x, T y) { return x - y; }                                \
  __CU_DEVICE T __##letter##mul_rn(T x, T y) { return x * y; }                                \
  __CU_DEVICE T __##letter##div_rn(T x, T y) { return x / y; }                                \
  __CU_DEVICE T __##letter##rcp_rn(T x) { return 1 / x; }                                     \
  __CU_DEVICE T __##letter##sqrt_rn(T x) { return sqrt##f(x); }                               \
  __CU_DEVICE T __fma##f##_rn(T x, T y, T z) { return fma##f(x, y, z); }                      \
  __CU_DEVICE T rcbrt##f(T x) { return 1 / cbrt##f(x); }                                      \
  __CU_DEVICE T rhypot##f(T x, T y) { return 1 / hypot##f(x, y); }                            \
  __CU_DEVICE T norm3d##f(T x, T y, T z) { return hypot##f(hypot##f(x, y), z); }              \
  __CU_DEVICE T norm4d##f(T x, T y, T z, T w) { return hypot##f(norm3d##f(x, y, z), w); }     \
  __CU_DEVICE T rnorm3d##f(T x, T y, T z) { return 1 / norm3d##f(x, y, z); }                  \
  __CU_DEVICE T rnorm4d##f(T x, T y, T z, T w) { return 1 / norm4d##f(x, y, z, w); }          \
  __CU_BOTH T normcdf##f(T x) { return erfc##f(x * T(-M_SQRT1_2)) / 2; }                      \
  __CU_DEVICE void sincospi##f(T x, T* sine, T* cosine) {                                     \
    *sine = sinpi##f(x);                                                                      \
    *cosine = cospi##f(x);                                                                    \
  }                                                                                           \
  __CU_DEVICE T erfcinv##f(T y) { return __cu::InverseOfError<T>(1 - y, y > 1 ? 2 - y : y); } \
  __CU_DEVICE T erfinv##f(T y) { return __cu::InverseOfError<T>(y, 1 - fabs##f(y)); }         \
  __CU_DEVICE T normcdfinv##f(T p) { return T(-M_SQRT2) * erfcinv##f(2 * p); }

namespace __cu {
/// The x whose erf is `y`. `tail` is 1 - |y|, which the caller knows more exactly.
template <typename T>
__CU_DEVICE T InverseOfError(T y, T tail) {
  if (!(tail > 0)) return tail == 0 ? std::copysign(T(INFINITY), y) : T(NAN);
  const bool is_central = tail > T(0.5);
  const T depth = -std::log(tail);
  T x = is_central ? std::fabs(y) : std::sqrt(depth - std::log(T(M_PI) * depth) / 2);
  // Halley's method triples the digits at each step.
  for (int step = 0; step < 4; ++step) {
    const T error = is_central ? std::erf(x) - std::fabs(y) : tail - std::erfc(x);
    x -= error / (T(M_2_SQRTPI) * std::exp(-x * x) + x * error);
  }
  return std::copysign(x, y);
}
}  // namespace __cu

__CU_FURTHER_MATHS(float, f, f)
__CU_FURTHER_MATHS(double, , d)

#define __CU_FLOAT_OVERLOAD(name) \
  __CU_DEVICE float name(float x) { return name##f(x); }

__CU_FLOAT_OVERLOAD(cospi)
__CU_FLOAT_OVERLOAD(erfcinv)
__CU_FLOAT_OVERLOAD(erfinv)
__CU_FLOAT_OVERLOAD(exp10)
__CU_FLOAT_OVERLOAD(normcdf)
__CU_FLOAT_OVERLOAD(normcdfinv)
__CU_FLOAT_OVERLOAD(rcbrt)
__CU_FLOAT_OVERLOAD(rsqrt)
__CU_FLOAT_OVERLOAD(sinpi)

__CU_DEVICE void sincos(float x, float* sine, float* cosine) { sincosf(x, sine, cosine); }

// Programs call these on the host too, to check their kernels.
inline float rsqrtf(float x) { return 1 / sqrtf(x); }
inline float rsqrt(float x) { return 1 / sqrtf(x); }
inline double rsqrt(double x) { return 1 / sqrt(x); }

#define __CU_FAST_FORM(name) \
  __CU_DEVICE float __##name(float x) { return name(x); }

__CU_FAST_FORM(cosf)
__CU_FAST_FORM(exp10f)
__CU_FAST_FORM(expf)
__CU_FAST_FORM(log10f)
__CU_FAST_FORM(log2f)
__CU_FAST_FORM(logf)
__CU_FAST_FORM(sinf)
__CU_FAST_FORM(tanf)
__CU_FAST_FORM(tanhf)

__CU_DEVICE float __powf(float x, float y) { return powf(x, y); }
__CU_DEVICE void __sincosf(float x, float* sine, float* cosine) { sincosf(x, sine, cosine); }
__CU_DEVICE float __fdividef(float x, float y) { return x / y; }
__CU_DEVICE float fdividef(float x, float y) { return x / y; }
__CU_DEVICE float __frsqrt_rn(float x) { return rsqrtf(x); }
__CU_DEVICE float __saturatef(float x) { return x > 1 ? 1 : x > 0 ? x : 0; }

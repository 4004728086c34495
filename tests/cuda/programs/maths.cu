#include <cuda_fp16.h>
#include <math_constants.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstdio>
#include <limits>

#define SHOW(format, ...) printf(#__VA_ARGS__ ": " format "\n", __VA_ARGS__)

__global__ void floats(float x, float y, double z) {
  SHOW("%.4f %.4f %.4f %.4f", sinf(x), std::cos(x), tan(x), atan2f(x, y));
  SHOW("%.4f %.4f %.4f %.4f", expf(x), __logf(x), powf(x, y), rsqrtf(x));
  SHOW("%.9g %.9g %.9g %.9g", sqrtf(x), x / y, fmaf(x, y, x), x * y + x);
  SHOW("%.12f %.12f %.12f %.12f", sin(z), exp(z), pow(z, 3), sqrt(z));
  SHOW("%g %g %g %g %g", floorf(y), ceil(y), std::round(y), truncf(y), rintf(y));
  SHOW("%g %g %g %g %g", fabsf(y), abs(y), fminf(x, y), std::max(x, y), fmodf(x, y));
  SHOW("%ld %ld %lld %d", std::lround(y), lrintf(y), llround(z), ilogbf(x));
  SHOW("%.4f %.4f %.4f %.4f", erff(x), erfinvf(x / 3), normcdff(y), normcdfinvf(x / 400));
  SHOW("%.4f %.4f %.4f %.4f", cbrtf(y), sinpif(x), hypotf(x, y), std::tanh(y));
  SHOW("%g %g %g", __saturatef(x), ldexpf(x, 3), std::copysign(x, y));
  SHOW("%d %d %d %d", isnan(x), (int)std::isinf(x / 0), (int)isfinite(z), (int)signbit(y));
  SHOW("%g %g %g", CUDART_INF_F, FLT_MAX, std::numeric_limits<float>::epsilon());
  float sine, cosine, whole;
  int exponent;
  sincosf(x, &sine, &cosine);
  const float fraction = modff(y, &whole), mantissa = frexpf(x, &exponent);
  SHOW("%.4f %.4f %g %g %g %d", sine, cosine, fraction, whole, mantissa, exponent);
  SHOW("%d %d %d %d", __float2int_rn(y), __float2int_rz(y), __float2int_ru(y), __float2int_rd(y));
  SHOW("%d %u %lld", __float2int_rn(x * 1e20f), __float2uint_rz(y), __double2ll_ru(z));
  SHOW("%.9g %.9g %x", __double2float_rd(z), __double2float_ru(z), __float_as_uint(x));
}

__global__ void integers(int a, unsigned b, long long c) {
  SHOW("%d %d %d %x", __popc(b), __clz(a), __ffs(b), __brev(b));
  SHOW("%d %d %d %llx", __popcll(c), __clzll(c), __ffsll(c), __brevll(c));
  SHOW("%d %d %d %d", __clz(a - a), __ffs(a - a), abs(a), min(a, 3));
  SHOW("%d %u %d %u", __mulhi(a, b), __umulhi(a, b), __mul24(a, b), __umul24(a, b));
  SHOW("%lld %llu", __mul64hi(c, -c), __umul64hi(c, -c));
  SHOW("%d %d %u %u", __hadd(a, 8), __rhadd(a, 8), __sad(a, 5, 1), max(a, b));
  SHOW("%x %x %x", __byte_perm(a, b, 0x7150), __funnelshift_l(a, b, 36), __funnelshift_rc(a, b, 36));
  SHOW("%d %u", __dp4a(a, (int)b, 1), __dp4a(b, b, 1u));
  SHOW("%d %d %d %d", (int)sizeof(float3), (int)alignof(char4), (int)alignof(int2), (int)alignof(double4));
}

__global__ void halves(__half a, __half2 b, __half* sum) {
  SHOW("%g %g %g", __half2float(a * a), __half2float(__hdiv(a, b.x)), __half2float(__hfma(a, a, b.y)));
  SHOW("%g %g %d", __low2float(__hmul2(b, b)), __high2float(b + __half2half2(a)), (int)(a < b.x));
  SHOW("%x %x", __half_as_ushort(__float2half_rz(0.3f * (float)a)), __half_as_ushort(hsqrt(a)));
  atomicAdd(sum, a);
  atomicAdd(sum, b.x);
}

__global__ void formats(const char* none) {
  const int three = printf("%5.1f|%-4d|%s\n", 2.25f, -3, "text");
  const int nothing = printf("no operands\n");
  printf("%d %d %c %lu %lld %e %#x %*d %hd 100%%\n", three, nothing, 'c', 1ul << 40, -(1ll << 40), 1e-3, 255, 4, 7, (short)-2);
  printf("%p %s\n", none, threadIdx.x == 0 ? "first" : "other");
}

int main() {
  __half *sum, result;
  cudaMalloc(&sum, 2 * sizeof(__half));
  cudaMemset(sum, 0, 2 * sizeof(__half));
  floats<<<1, 1>>>(1.3f, -2.5f, 0.7);
  integers<<<1, 1>>>(-77, 0x9abcdef0, 0x123456789abc00);
  halves<<<1, 1>>>(__float2half(1.1f), __floats2half2_rn(3.3f, -0.7f), sum);
  formats<<<1, 1>>>(nullptr);
  cudaMemcpy(&result, sum, sizeof result, cudaMemcpyDeviceToHost);
  printf("%g\n", __half2float(result));
}

// CUDA rounds a float's quotient and root correctly, as the host does.
#include <cmath>

#include "check.h"

__global__ void divide(const float* a, const float* b, float2* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = {a[i] / b[i], sqrtf(a[i])};
}

int main() {
  const int count = 1 << 18;
  std::vector<float> a(count), b(count);
  for (int i = 0; i < count; ++i) {
    a[i] = std::ldexp(static_cast<float>(Next()), i % 60 - 50);
    b[i] = std::ldexp(Next() + 1.0f, i % 7) * (i % 3 == 0 ? -1 : 1);
  }
  a[0] = 0, a[1] = INFINITY, b[2] = 0, b[3] = INFINITY;
  float2* out = Upload(std::vector<float2>(count));
  divide<<<count / 256, 256>>>(Upload(a), Upload(b), out);
  int quotients = 0, roots = 0, i = 0;
  for (const float2 result : Download(out, count)) {
    quotients += result.x != a[i] / b[i] || std::signbit(result.x) != std::signbit(b[i]);
    roots += result.y != std::sqrt(a[i++]);
  }
  printf("%d wrong quotients, %d wrong roots\n", quotients, roots);
}

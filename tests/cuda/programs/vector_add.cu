#include <cuda_runtime.h>
#include <device_launch_parameters.h>

#include <algorithm>
#include <chrono>
#include <iostream>
#include <memory>
#include <numeric>
#include <string>

#include "check.h"

using namespace std;

__global__ void add(const float* __restrict__ a, const float* b, float* sum, int count) {
  const int i = blockDim.x * blockIdx.x + threadIdx.x;
  if (i < count) sum[i] = a[i] + b[i];
}

__global__ void __launch_bounds__(256) saxpy(size_t count, float a, const float4* x, float4* y) {
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += blockDim.x * gridDim.x) {
    const float4 u = __ldg(&x[i]), v = y[i];
    y[i] = make_float4(a * u.x + v.x, a * u.y + v.y, max(u.z, v.z), min(u.w, 3.0f));
  }
}

int main() {
  const int count = 50000;
  float* a = Upload(Random<float>(count, 1000, 7));
  float* b = Upload(Random<float>(count, 1000, 3));
  float* sum;
  CHECK(cudaMalloc((void**)&sum, count * sizeof(float)));
  add<<<(count + 255) / 256, 256>>>(a, b, sum, count);
  vector<float> result = Download(sum, count);
  cout << "sum " << accumulate(result.begin(), result.end(), 0.0) << ", digest " << Digest(result) << endl;

  saxpy<<<8, 128>>>(count / 4 - 4, 0.3f, (float4*)(a + 16), (float4*)sum);
  result = Download(sum, count);
  cout << "largest " << *max_element(result.begin(), result.end()) << ", digest " << Digest(result) << endl;
  for (float* pointer : {a, b, sum}) CHECK(cudaFree(pointer));
}

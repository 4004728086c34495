// A prefix sum in shared memory, for one block of up to 64 threads. It is both CUDA and HIP.
#include "cuda_prelude.h"

template <typename T>
__device__ T InclusiveSum(T value) {
  __shared__ T sums[64];
  for (unsigned distance = 1; distance < blockDim.x; distance *= 2) {
    sums[threadIdx.x] = value;
    __syncthreads();
    if (threadIdx.x >= distance) value += sums[threadIdx.x - distance];
    __syncthreads();
  }
  return value;
}

__global__ void prefix_sum(const float* values) {
  const float sum = InclusiveSum(values[threadIdx.x]);
  printf("thread %u: sum %.1f, root %.3f\n", threadIdx.x, sum, sqrtf(sum));
}

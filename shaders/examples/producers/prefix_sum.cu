// A prefix sum in shared memory, for one block.

template <typename T>
__device__ T InclusiveSum(T value) {
  extern __shared__ T sums[];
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

int main() {
  const float odd[] = {1, 3, 5};
  float* values;
  cudaMalloc(&values, sizeof odd);
  cudaMemcpy(values, odd, sizeof odd, cudaMemcpyHostToDevice);
  prefix_sum<<<1, 3, sizeof odd>>>(values);
  return cudaDeviceSynchronize();
}

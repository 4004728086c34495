#include "check.h"

template <typename T>
struct Shared {
  __device__ operator T*() {
    extern __shared__ unsigned char bytes[];
    return reinterpret_cast<T*>(bytes);
  }
};

template <typename T>
__global__ void by_tree(const T* in, T* out, int count) {
  T* part = Shared<T>();
  const unsigned t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  part[t] = i < count ? in[i] : 0;
  for (unsigned step = blockDim.x / 2; step > 0; step >>= 1) {
    __syncthreads();
    if (t < step) part[t] += part[t + step];
  }
  if (t == 0) out[blockIdx.x] = part[0];
}

// The old way to end, which counts on the lanes of a warp keeping step.
__device__ void last_warp(volatile int* part, unsigned t) {
  for (int step = 32; step > 0; step /= 2) part[t] += part[t + step];
}

__global__ void in_lockstep(const int* in, int* out, int count) {
  extern __shared__ int part[];
  const unsigned t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  part[t] = i < count ? in[i] : 0;
  __syncthreads();
  for (unsigned step = blockDim.x / 2; step > 32; step >>= 1) {
    if (t < step) part[t] += part[t + step];
    __syncthreads();
  }
  if (t < 32) last_warp(part, t);
  if (t == 0) out[blockIdx.x] = part[0];
}

template <typename T>
__inline__ __device__ T warp_sum(T value) {
  for (int offset = warpSize / 2; offset > 0; offset /= 2) value += __shfl_down_sync(0xffffffff, value, offset);
  return value;
}

template <typename T>
__global__ void by_shuffles(const T* in, T* out, int count) {
  static __shared__ T sums[32];
  T sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += blockDim.x * gridDim.x) sum += in[i];
  const int lane = threadIdx.x % warpSize, warp = threadIdx.x / warpSize;
  sum = warp_sum(sum);
  if (lane == 0) sums[warp] = sum;
  __syncthreads();
  if (warp == 0) sum = warp_sum(lane < blockDim.x / warpSize ? sums[lane] : T(0));
  if (threadIdx.x == 0) out[blockIdx.x] = sum;
}

template <typename T>
void Run(const char* name, void (*kernel)(const T*, T*, int), T scale) {
  const int count = 16000, threads = 256, blocks = (count + threads - 1) / threads;
  T* in = Upload(Random<T>(count, 1000, scale));
  T* out = Upload(std::vector<T>(blocks));
  kernel<<<blocks, threads, threads * sizeof(T)>>>(in, out, count);
  kernel<<<1, 1024, 1024 * sizeof(T)>>>(out, in, blocks);
  printf("%s: %.17g\n", name, static_cast<double>(Download(in, 1)[0]));
}

int main() {
  Run<float>("tree of floats", by_tree, 7);
  Run<double>("tree of doubles", by_tree, 7);
  Run<int>("lockstep", in_lockstep, 1);
  Run<float>("shuffled floats", by_shuffles, 7);
  Run<double>("shuffled doubles", by_shuffles, 7);
}

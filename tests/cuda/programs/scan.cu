#include "check.h"

__global__ void sweep(int* data, int count) {
  extern __shared__ int tree[];
  const int t = threadIdx.x;
  tree[2 * t] = data[2 * t];
  tree[2 * t + 1] = data[2 * t + 1];
  int stride = 1;
  for (int active = count / 2; active > 0; active /= 2, stride *= 2) {
    __syncthreads();
    if (t < active) tree[stride * (2 * t + 2) - 1] += tree[stride * (2 * t + 1) - 1];
  }
  if (t == 0) tree[count - 1] = 0;
  for (int active = 1; active < count; active *= 2) {
    stride /= 2;
    __syncthreads();
    if (t >= active) continue;
    const int left = stride * (2 * t + 1) - 1, right = left + stride, carried = tree[left];
    tree[left] = tree[right];
    tree[right] += carried;
  }
  __syncthreads();
  data[2 * t] = tree[2 * t];
  data[2 * t + 1] = tree[2 * t + 1];
}

__device__ int warp_scan(int value, unsigned mask, int width) {
  for (int distance = 1; distance < width; distance *= 2) {
    const int earlier = __shfl_up_sync(mask, value, distance, width);
    if (threadIdx.x % width >= distance) value += earlier;
  }
  return value;
}

__global__ void by_warps(int* data) {
  __shared__ int totals[8];
  const int warp = threadIdx.x / 32;
  int value = warp_scan(data[threadIdx.x], ~0u, 32);
  if (threadIdx.x % 32 == 31) totals[warp] = value;
  __syncthreads();
  if (threadIdx.x < 8) totals[threadIdx.x] = warp_scan(totals[threadIdx.x], 0xff, 8);
  __syncthreads();
  data[threadIdx.x] = warp > 0 ? value + totals[warp - 1] : value;
}

int main() {
  int* data = Upload(Random<int>(512, 10));
  sweep<<<1, 256, 512 * sizeof(int)>>>(data, 512);
  std::vector<int> sums = Download(data, 512);
  printf("exclusive: %d %d %d, digest %08x\n", sums[0], sums[100], sums[511], Digest(sums));
  by_warps<<<1, 256>>>(data);
  sums = Download(data, 256);
  printf("inclusive: %d %d %d, digest %08x\n", sums[1], sums[100], sums[255], Digest(sums));
}

#include "check.h"

namespace filter {
__constant__ int weights[3];
}
static __device__ int offset = 7;
__device__ int never_used[2] = {11, 12};
__device__ int* target;

__global__ void smooth(const int* in, int* out, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  out[i] = offset;
  for (int k = -1; k <= 1; ++k) out[i] += filter::weights[k + 1] * in[min(max(i + k, 0), count - 1)];
}

extern "C" __global__ void store(int index, char value) { target[index] = value; }

int main() {
  const int part = 1000, parts = 3;
  const int weights[] = {1, 4, 2};
  CHECK(cudaMemcpyToSymbol(filter::weights, weights, sizeof weights));
  int *host, *in, *out;
  CHECK(cudaMallocHost(&host, parts * part * sizeof(int)));
  CHECK(cudaMalloc(&in, parts * part * sizeof(int)));
  CHECK(cudaMalloc(&out, parts * part * sizeof(int)));
  for (int i = 0; i < parts * part; ++i) host[i] = i % 17;

  cudaEvent_t start, end;
  CHECK(cudaEventCreate(&start));
  CHECK(cudaEventCreate(&end));
  CHECK(cudaEventRecord(start));
  cudaStream_t streams[parts];
  for (int s = 0; s < parts; ++s) {
    const int first = s * part;
    CHECK(cudaStreamCreate(&streams[s]));
    CHECK(cudaMemcpyAsync(in + first, host + first, part * sizeof(int), cudaMemcpyHostToDevice, streams[s]));
    smooth<<<8, 128, 0, streams[s]>>>(in + first, out + first, part);
    CHECK(cudaMemcpyAsync(host + first, out + first, part * sizeof(int), cudaMemcpyDeviceToHost, streams[s]));
  }
  CHECK(cudaLaunchHostFunc(streams[0], [](void* first) { printf("first %d\n", *(int*)first); }, host));
  CHECK(cudaEventRecord(end));
  CHECK(cudaEventSynchronize(end));
  float milliseconds = -1;
  CHECK(cudaEventElapsedTime(&milliseconds, start, end));
  printf("timed %d, digest %08x\n", milliseconds > 0, Digest(std::vector<int>(host, host + parts * part)));
  for (cudaStream_t stream : streams) CHECK(cudaStreamDestroy(stream));

  void* address;
  size_t size;
  CHECK(cudaGetSymbolAddress(&address, never_used));
  CHECK(cudaGetSymbolSize(&size, never_used));
  CHECK(cudaMemcpyToSymbol(target, &address, sizeof address));
  int index = 1, values[2];
  char value = -3;
  void* arguments[] = {&index, &value};
  CHECK(cudaLaunchKernel((void*)store, 1, 1, arguments, 0, nullptr));
  CHECK(cudaMemcpyFromSymbol(values, never_used, size));
  printf("%zu bytes: %d %d\n", size, values[0], values[1]);

  CHECK(cudaDeviceReset());
  CHECK(cudaMemcpyFromSymbol(values, never_used, sizeof(int), sizeof(int)));
  printf("after a reset: %d\n", values[0]);
}

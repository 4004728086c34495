#include <cstdio>

__device__ int symbol[2];
__global__ void nothing() {}

void Show(const char* what, cudaError_t status) {
  printf("%s: %d %s, %s\n", what, status, cudaGetErrorName(status), cudaGetErrorString(status));
}

int main() {
  nothing<<<1, 2048>>>();
  Show("a large block", cudaPeekAtLastError());
  Show("waiting", cudaDeviceSynchronize());
  Show("the last error", cudaGetLastError());
  Show("again", cudaGetLastError());
  nothing<<<0, 1>>>();
  Show("an empty grid", cudaGetLastError());
  nothing<<<dim3(1, 70000), 1>>>();
  Show("a tall grid", cudaGetLastError());
  nothing<<<1, 1, 1 << 20>>>();
  Show("much shared memory", cudaGetLastError());

  int host[8] = {}, *device = host;
  Show("no bytes", cudaMalloc(&device, 0));
  printf("null %d\n", device == nullptr);
  Show("a petabyte", cudaMalloc(&device, size_t(1) << 50));
  Show("allocating", cudaMalloc(&device, 16));
  Show("a long copy", cudaMemcpy(device, host, 32, cudaMemcpyHostToDevice));
  Show("swapped ends", cudaMemcpy(host, device, 16, cudaMemcpyHostToDevice));
  Show("no direction", cudaMemcpy(host, device, 16, cudaMemcpyDefault));
  Show("filling the host", cudaMemset(host, 0, 16));
  Show("no symbol", cudaMemcpyToSymbol(host, host, 4));
  Show("past a symbol", cudaMemcpyToSymbol(symbol, host, 8, 4));
  Show("freeing the middle", cudaFree(device + 1));
  Show("freeing", cudaFree(device));
  Show("freeing again", cudaFree(device));
  Show("freeing null", cudaFree(nullptr));
  Show("another device", cudaSetDevice(99));

  cudaEvent_t event;
  float milliseconds;
  cudaEventCreate(&event);
  Show("no record", cudaEventElapsedTime(&milliseconds, event, event));

  cudaDeviceProp properties;
  int warp = 0;
  cudaGetDeviceProperties(&properties, 0);
  cudaDeviceGetAttribute(&warp, cudaDevAttrWarpSize, 0);
  printf("%d %d %d\n", warp, properties.maxThreadsPerBlock, properties.maxGridSize[1]);
  for (int code : {3, 4, 9, 12, 17, 21, 35, 98, 100, 209, 600, 700, 701, 702, 710, 716, 719, 801, 999})
    Show("code", cudaError_t(code));
}

// The flood through CUDA's printf: flood LINES. Ends standard error with "seconds S".
#include <chrono>
#include <cstdio>
#include <cstdlib>

__global__ void flood(bool print) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (print) printf("item %u value %d ratio %f\n", i, (int)i * 7 - 1000, i * 0.125f);
}

int main(int, char** argv) {
  size_t lines = std::strtoull(argv[1], nullptr, 10);
  // A line takes about 256 bytes, so the default buffer keeps only the last few thousand.
  cudaDeviceSetLimit(cudaLimitPrintfFifoSize, lines * 272);
  flood<<<1, 64>>>(false);
  cudaDeviceSynchronize();
  auto start = std::chrono::steady_clock::now();
  flood<<<lines / 64, 64>>>(true);
  cudaError_t status = cudaDeviceSynchronize();
  std::fflush(stdout);
  std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  std::fprintf(stderr, "%s\nseconds %.9f\n", cudaGetErrorString(status), taken.count());
  return status != cudaSuccess;
}

// matmul.cl in CUDA, to be run under compute-sanitizer. Its one argument is the matrices' side.

#include <chrono>
#include <cstdio>
#include <cstdlib>

__global__ void matmul(unsigned n, const float* a, const float* b, float* c) {
  __shared__ float tile_a[256], tile_b[256];
  unsigned lane = threadIdx.x, group = blockIdx.x;
  unsigned x = lane % 16, y = lane / 16;
  unsigned row = group / (n / 16) * 16 + y, column = (group * 16 & (n - 1)) + x;
  float sum = 0;
  for (unsigned t = 0; t < n; t += 16) {
    tile_a[lane] = a[row * n + t + x];
    tile_b[lane] = b[(t + y) * n + column];
    __syncthreads();
    for (unsigned k = 0; k < 16; ++k) sum += tile_a[y * 16 + k] * tile_b[k * 16 + x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

int main(int, char** argv) {
  const unsigned n = std::atoi(argv[1]);
  float* matrices = nullptr;
  cudaMalloc(&matrices, 3 * sizeof(float) * n * n);
  cudaMemset(matrices, 0, 3 * sizeof(float) * n * n);
  const auto run = [&](unsigned side) {
    matmul<<<side * side / 256, 256>>>(side, matrices, matrices + n * n, matrices + 2 * n * n);
    return cudaDeviceSynchronize();
  };
  // The first launch loads the kernel, which a sanitizer then instruments.
  run(16);
  const auto start = std::chrono::steady_clock::now();
  if (run(n) != cudaSuccess) return 1;
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  std::fprintf(stderr, "seconds %.6f\n", taken.count());
  std::puts("done");
}

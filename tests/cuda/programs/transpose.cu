#include "check.h"

#define TILE 32
#define ROWS 8

__global__ void transpose(int* out, size_t out_pitch, const int* in, size_t in_pitch, int width, int height) {
  __shared__ int tile[TILE][TILE + 1];
  int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
  for (int j = 0; j < TILE; j += ROWS) {
    if (x < width && y + j < height)
      tile[threadIdx.y + j][threadIdx.x] = ((const int*)((const char*)in + (y + j) * in_pitch))[x];
  }
  __syncthreads();
  x = blockIdx.y * TILE + threadIdx.x;
  y = blockIdx.x * TILE + threadIdx.y;
  for (int j = 0; j < TILE; j += ROWS) {
    if (x < height && y + j < width)
      ((int*)((char*)out + (y + j) * out_pitch))[x] = tile[threadIdx.x][threadIdx.y + j];
  }
}

int main() {
  const int width = 100, height = 45;
  std::vector<int> host = Random<int>(width * height, 1000);
  int *in, *out;
  size_t in_pitch, out_pitch;
  CHECK(cudaMallocPitch(&in, &in_pitch, width * sizeof(int), height));
  CHECK(cudaMallocPitch(&out, &out_pitch, height * sizeof(int), width));
  CHECK(cudaMemcpy2D(in, in_pitch, host.data(), width * sizeof(int), width * sizeof(int), height, cudaMemcpyHostToDevice));
  CHECK(cudaMemset2D(in + 3, in_pitch, 1, 2 * sizeof(int), 5));
  transpose<<<dim3(4, 2), dim3(TILE, ROWS)>>>(out, out_pitch, in, in_pitch, width, height);
  CHECK(cudaMemcpy2D(host.data(), height * sizeof(int), out, out_pitch, height * sizeof(int), width, cudaMemcpyDeviceToHost));
  printf("%d %d %d, digest %08x\n", host[1], host[3 * height], host.back(), Digest(host));
}

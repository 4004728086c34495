#include "check.h"

struct Matrix {
  int width, height;
  float* elements;

  __device__ float& at(int row, int column) const { return elements[row * width + column]; }
};

template <int kTile>
__global__ void multiply(Matrix a, Matrix b, Matrix c) {
  __shared__ float left[kTile][kTile], right[kTile][kTile];
  const int x = threadIdx.x, y = threadIdx.y;
  const int row = blockIdx.y * kTile + y, column = blockIdx.x * kTile + x;
  float sum = 0;
  for (int start = 0; start < a.width; start += kTile) {
    left[y][x] = row < a.height && start + x < a.width ? a.at(row, start + x) : 0;
    right[y][x] = start + y < b.height && column < b.width ? b.at(start + y, column) : 0;
    __syncthreads();
#pragma unroll
    for (int k = 0; k < kTile; ++k) sum += left[y][k] * right[k][x];
    __syncthreads();
  }
  if (row < c.height && column < c.width) c.at(row, column) = sum;
}

template <int kTile>
void Run(Matrix a, Matrix b, Matrix c) {
  CHECK(cudaMemset(c.elements, 0, c.width * c.height * sizeof(float)));
  dim3 blockDim(kTile, kTile);
  dim3 gridDim((c.width + kTile - 1) / kTile, (c.height + kTile - 1) / kTile);
  multiply<kTile><<<gridDim, blockDim>>>(a, b, c);
  const std::vector<float> product = Download(c.elements, c.width * c.height);
  printf("tile %d: corners %.9g %.9g, digest %08x\n", kTile, product.front(), product.back(), Digest(product));
}

int main() {
  const Matrix a{70, 50, Upload(Random<float>(70 * 50, 100, 7))};
  const Matrix b{90, 70, Upload(Random<float>(90 * 70, 100, 9))};
  const Matrix c{90, 50, Upload(std::vector<float>(90 * 50))};
  Run<8>(a, b, c);
  Run<32>(a, b, c);
}

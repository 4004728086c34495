#include "check.h"

struct Cells {
  int add, sub, max, min, all, any, odd, swapped, locked, lock;
  unsigned up, down;
  unsigned long long wide, wide_max;
  long long wide_min;
  float single, largest;
  double twice;
  unsigned short narrow[2];
};

__device__ Cells cells = {0, 0, -1000, 1000, -1};
__device__ unsigned finished;

__device__ void float_max(float* address, float value) {
  int old = 0, assumed;
  do {
    assumed = old;
    old = atomicCAS((int*)address, assumed, __float_as_int(fmaxf(value, __int_as_float(assumed))));
  } while (old != assumed);
}

__global__ void update() {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  atomicAdd(&cells.add, 10);
  atomicSub(&cells.sub, i);
  atomicMax(&cells.max, i - 300);
  atomicMin(&cells.min, 7 - i);
  atomicAnd(&cells.all, 2 * i + 7);
  atomicOr(&cells.any, 1 << i % 20);
  atomicXor(&cells.odd, i * i);
  atomicExch(&cells.swapped, 5);
  atomicInc(&cells.up, 17);
  atomicDec(&cells.down, 137);
  atomicAdd(&cells.wide, 1ull << 33);
  atomicMax(&cells.wide_max, (unsigned long long)i << 56);
  atomicMin(&cells.wide_min, -(long long)i << 40);
  atomicAdd_system(&cells.single, 0.5f);
  atomicAdd(&cells.twice, i * 0.25);
  atomicCAS(&cells.narrow[1], (unsigned short)0, (unsigned short)9);
  float_max(&cells.largest, i % 100 * 1.5f);
  if (threadIdx.x % 16 == 0) {
    while (atomicCAS(&cells.lock, 0, 1) != 0) {
    }
    __threadfence();
    *(volatile int*)&cells.locked += 1;
    __threadfence();
    atomicExch(&cells.lock, 0);
  }

  __shared__ bool is_last;
  __threadfence();
  __syncthreads();
  if (threadIdx.x == 0) is_last = atomicInc(&finished, gridDim.x) == gridDim.x - 1;
  __syncthreads();
  if (is_last && threadIdx.x == 0) printf("the last block sees %d\n", atomicAdd(&cells.add, 0));
}

int main() {
  update<<<4, 64>>>();
  Cells c;
  CHECK(cudaMemcpyFromSymbol(&c, cells, sizeof c));
  printf("%d %d %d %d %d %x %x %d %d\n", c.add, c.sub, c.max, c.min, c.all, c.any, c.odd, c.swapped, c.locked);
  printf("%u %u %llx %llx %lld\n", c.up, c.down, c.wide, c.wide_max, c.wide_min);
  printf("%g %g %g %d %d\n", c.single, c.largest, c.twice, c.narrow[0], c.narrow[1]);
}

#include "check.h"

constexpr unsigned kAll = 0xffffffff;
constexpr int kColumns = 16;

__global__ void vote(const int* in, unsigned* out) {
  const int t = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
  const int x = in[t];
  unsigned* row = out + t * kColumns;
  *row++ = __ballot_sync(kAll, x & 1);
  *row++ = __any_sync(kAll, t == 50);
  *row++ = __all_sync(kAll, t != 70);
  *row++ = __uni_sync(kAll, t < 40);
  *row++ = __activemask();
  *row++ = __syncthreads_count(x > 20);
  *row++ = __syncthreads_and(x < 40) + 2 * __syncthreads_or(x == 39) + 4 * __syncthreads_and(x);
  *row++ = __shfl_sync(kAll, x, x);
  *row++ = __shfl_sync(kAll, x, -1, 8);
  *row++ = __shfl_up_sync(kAll, x, 3, 16);
  *row++ = __shfl_down_sync(kAll, x, 5, 8);
  *row++ = __shfl_xor_sync(kAll, x, 9, 8);
  *row++ = __shfl_xor_sync(kAll, (long long)x << 40, 21) >> 38;
  *row++ = __match_any_sync(kAll, x % 5);
  int same;
  *row++ = __match_all_sync(kAll, t / 48, &same) + same;
  *row++ = __reduce_add_sync(kAll, x) * 100 + __reduce_max_sync(kAll, x);
}

int main() {
  const int threads = 96;
  unsigned* out = Upload(std::vector<unsigned>(threads * kColumns));
  vote<<<1, dim3(6, 4, 4)>>>(Upload(Random<int>(threads, 40)), out);
  const std::vector<unsigned> table = Download(out, threads * kColumns);
  for (int column = 0; column < kColumns; ++column) {
    std::vector<unsigned> values;
    for (int t = 0; t < threads; ++t) values.push_back(table[t * kColumns + column]);
    printf("%2d: %x %x %x, digest %08x\n", column, values[0], values[41], values[95], Digest(values));
  }
}

#include "check.h"

constexpr int kBins = 16;

__global__ void count(const unsigned char* bytes, long size, unsigned* bins) {
  __shared__ unsigned own[kBins];
  if (threadIdx.x < kBins) own[threadIdx.x] = 0;
  __syncthreads();
  for (long i = threadIdx.x + blockIdx.x * blockDim.x; i < size; i += blockDim.x * gridDim.x)
    atomicAdd(&own[bytes[i] / kBins], 1);
  __syncthreads();
  if (threadIdx.x < kBins) atomicAdd(bins + threadIdx.x, own[threadIdx.x]);
}

// One atomic for each group of lanes that have the same bin.
__global__ void count_together(const unsigned char* bytes, int size, unsigned* bins) {
  const int i = threadIdx.x + blockIdx.x * blockDim.x;
  if (i >= size) return;
  const int bin = bytes[i] / kBins;
  const unsigned same = __match_any_sync(__activemask(), bin);
  if (threadIdx.x % 32 == __ffs(same) - 1) atomicAdd(bins + bin, __popc(same));
}

int main() {
  const int size = 5003;
  unsigned char* bytes = Upload(Random<unsigned char>(size, 250));
  unsigned* bins = Upload(std::vector<unsigned>(2 * kBins));
  count<<<6, 96>>>(bytes, size, bins);
  count_together<<<(size + 127) / 128, 128>>>(bytes, size, bins + kBins);
  int column = 0;
  for (unsigned bin : Download(bins, 2 * kBins)) printf("%u%c", bin, ++column % kBins ? ' ' : '\n');
}

// Warp functions and barriers that only some threads reach, or reach in different places.
#include "check.h"

constexpr unsigned kAll = 0xffffffff;

__global__ void in_two_branches(int* out) {
  const int t = threadIdx.x;
  if (t % 3 == 0) {
    out[t] = __shfl_xor_sync(kAll, t * 2, 1) + 1000;
  } else {
    out[t] = __shfl_xor_sync(kAll, t * 5, 2);
  }
}

__global__ void with_part_masks(int* out) {
  const int t = threadIdx.x, lane = t % 32;
  int x = t;
  if (lane < 16) {
    for (int step = 8; step > 0; step /= 2) x += __shfl_xor_sync(0xffff, x, step);
  } else if (lane % 2 == 0) {
    x = __ballot_sync(0x55550000, lane % 3 == 0) >> 8;
  }
  __syncwarp();
  out[t] = __shfl_sync(kAll, x, 31 - lane);
}

__global__ void in_loops_of_each_warp(int* out) {
  const int t = threadIdx.x;
  int x = t;
  for (int lap = 0; lap < t / 32 * 3; ++lap) {
    for (int step = 1; step <= lap; ++step) x += __shfl_down_sync(kAll, x, step) % 7;
    if (__any_sync(kAll, x % 61 == 0)) continue;
    x ^= lap;
  }
  __shared__ int last;
  if (t == blockDim.x - 1) last = x;
  __syncthreads();
  out[t] = x + last;
}

__global__ void until_each_lane_is_done(int* out) {
  int x = threadIdx.x + 1, company = 0;
  for (unsigned mask = kAll;; x = x % 2 ? 3 * x + 1 : x / 2) {
    mask = __ballot_sync(mask, x != 1);
    if (x == 1) break;
    company += __popc(mask);
  }
  out[threadIdx.x] = company;
}

__global__ void after_returns(int* out) {
  const int t = threadIdx.x;
  if (t % 5 == 0 || t < 32) return;
  out[t] = __ballot_sync(kAll, t % 2) >> 3;
}

__global__ void barrier_after_returns(int* out) {
  __shared__ int cells[128];
  const int t = threadIdx.x;
  if (t < 40) return;
  cells[t] = t * t;
  __syncthreads();
  out[t] = cells[blockDim.x - 1 - (t - 40)];
}

__global__ void active_lanes(int* out) {
  const int t = threadIdx.x;
  out[t] = 0;
  if (t % 4 == 1) out[t] = __activemask() >> 1;
}

__global__ void through_shared_memory(int* out) {
  __shared__ int cells[128];
  const int t = threadIdx.x;
  cells[t] = t;
  for (int lap = 0; lap < 3 + t / 32; ++lap) {
    __syncwarp();
    const int other = cells[t ^ (7 + lap)];
    __syncwarp();
    cells[t] = cells[t] * 3 + other;
  }
  out[t] = cells[t];
}

__global__ void waiting_for_a_later_warp(int* out) {
  __shared__ volatile int message;
  if (threadIdx.x == 0) message = 0;
  __syncthreads();
  if (threadIdx.x == blockDim.x - 1) message = 42;
  if (threadIdx.x < 32) {
    while (message == 0) {
    }
    out[threadIdx.x] = message;
  }
}

void Run(const char* name, void (*kernel)(int*), int threads = 128) {
  int* out = Upload(std::vector<int>(threads, -1));
  kernel<<<1, threads>>>(out);
  const std::vector<int> values = Download(out, threads);
  printf("%s: %d %d %d, digest %08x\n", name, values[1], values[threads / 2], values.back(), Digest(values));
}

int main() {
  Run("two branches", in_two_branches);
  Run("part masks", with_part_masks);
  Run("loops", in_loops_of_each_warp);
  Run("until done", until_each_lane_is_done);
  Run("returns", after_returns);
  Run("a part of a warp", after_returns, 45);
  Run("barrier after returns", barrier_after_returns);
  Run("active lanes", active_lanes, 70);
  Run("shared memory", through_shared_memory);
  Run("waiting", waiting_for_a_later_warp);
}

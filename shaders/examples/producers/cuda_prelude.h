// What a kernel needs of CUDA's and HIP's headers, which do not compile for SPIR-V. The functions
// that are only declared stay imports, and the translator knows them by their OpenCL names.
#pragma once

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))

using size_t = decltype(sizeof 0);

extern "C" __device__ int printf(const char* format, ...);

// Any other function of OpenCL C can be declared in the same way.
__device__ float sqrt(float);
__device__ inline float sqrtf(float x) { return sqrt(x); }

__device__ size_t get_local_id(unsigned);
__device__ size_t get_local_size(unsigned);
__device__ size_t get_group_id(unsigned);
__device__ size_t get_num_groups(unsigned);
__device__ __attribute__((convergent)) void barrier(unsigned);

struct dim3 {
  unsigned x, y, z;
};

template <size_t query(unsigned)>
__device__ dim3 in_each_dimension() {
  return {unsigned(query(0)), unsigned(query(1)), unsigned(query(2))};
}

#define threadIdx in_each_dimension<get_local_id>()
#define blockDim in_each_dimension<get_local_size>()
#define blockIdx in_each_dimension<get_group_id>()
#define gridDim in_each_dimension<get_num_groups>()

__device__ inline void __syncthreads() { barrier(/* local and global memory */ 3); }

template <typename T>
__device__ T atomicAdd(T* address, T value) {
  return __atomic_fetch_add(address, value, __ATOMIC_RELAXED);
}

// Stands in for the CUDA headers, which do not compile for a SPIR-V target.
// The index variables are routed to the OpenCL work-item functions.
#pragma once

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))

typedef __SIZE_TYPE__ size_t;
typedef __PTRDIFF_TYPE__ ptrdiff_t;

extern "C" __device__ int printf(const char*, ...);

__device__ size_t get_local_id(unsigned);
__device__ size_t get_local_size(unsigned);
__device__ size_t get_group_id(unsigned);
__device__ size_t get_num_groups(unsigned);
__device__ void barrier(unsigned) __attribute__((convergent));

struct Index3 {
  unsigned x, y, z;
};
#define INDEX3(f) (Index3{unsigned(f(0)), unsigned(f(1)), unsigned(f(2))})
#define threadIdx INDEX3(get_local_id)
#define blockDim INDEX3(get_local_size)
#define blockIdx INDEX3(get_group_id)
#define gridDim INDEX3(get_num_groups)
#define __syncthreads() barrier(3)

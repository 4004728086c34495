#pragma once

#ifndef __HIP__
// This is a program's plain C++ file, which may share declarations with its CUDA files.
#define __host__
#define __device__
#define __global__
#define __forceinline__ inline
#define __align__(bytes) __attribute__((aligned(bytes)))
#else

// Clang reads both languages as HIP, the only one for which it has __managed__.
#ifdef __HIP_DEVICE_COMPILE__
#define __CLPRINTF2VK_DEVICE_PASS__
#endif

// The C++ library would use this type, which the device lacks.
#undef __FLOAT128__
#undef __SIZEOF_FLOAT128__

#ifdef __CLPRINTF2VK_HIP__
#define __HIP_PLATFORM_SPIRV__ 1
#else
#undef __HIP__
#undef __HIPCC__
#undef __HIP_DEVICE_COMPILE__
#define __CUDACC__ 1
#define __CUDACC_VER_MAJOR__ 13
#define __CUDACC_VER_MINOR__ 0
#define __NVCC__ 1
#ifdef __CLPRINTF2VK_DEVICE_PASS__
#define __CUDA_ARCH__ 750
#endif
#endif

#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
// Clang would put a kernel's calling convention in its type, so that no pointer could hold it. This
// one does not exist on either side, and so stands for the default.
#define __global__ __attribute__((global, pascal))
#pragma clang diagnostic ignored "-Wignored-attributes"
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __managed__ __attribute__((managed))
#define __forceinline__ inline __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __launch_bounds__(...)
#define __maxnreg__(count)
#define __grid_constant__

// Such a function has no lines of its own, so a fault in it is reported at its caller's.
#define __CU_INLINE inline __attribute__((always_inline, nodebug))
#define __CU_DEVICE __device__ __CU_INLINE
#define __CU_BOTH __host__ __device__ __CU_INLINE

#endif

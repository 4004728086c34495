#pragma once

#include "runner/cuda/include/vector_types.h"

// What CUDA allows on any GPU. The device may allow less.

namespace clprintf2vk::cuda {

inline constexpr int kArchitecture = 75;  ///< The compute capability, as in __CUDA_ARCH__.
inline constexpr unsigned kMaxThreads = 1024;
inline constexpr dim3 kMaxBlock{1024, 1024, 64};
inline constexpr dim3 kMaxGrid{0x7FFFFFFF, 65535, 65535};
inline constexpr unsigned kMaxSharedBytes = 227 << 10;

}  // namespace clprintf2vk::cuda

#pragma once

#include "clprintf2vk/error.h"
#include "runner/cuda/include/cuda_runtime_api.h"

// Inside the library a failure is an exception, which becomes one of CUDA's codes here.

namespace clprintf2vk::cuda {

/// Ends a call with a status that the program is meant to read.
struct Refusal {
  cudaError_t status;
};

inline void Require(bool holds, cudaError_t status = cudaErrorInvalidValue) {
  if (!holds) throw Refusal{status};
}

cudaError_t StatusOf(const Error& error);

/// What CUDA says of a launch that ends so. It takes no notice of a race or of lost text.
cudaError_t StatusOfLaunch(const Error& failure);

}  // namespace clprintf2vk::cuda

#pragma once

#include <string_view>

#include "clprintf2vk/reflection.h"

namespace clprintf2vk {

/// A Kernel module that has this as an OpString keeps CUDA's rules for warps and barriers.
inline constexpr std::string_view kCudaModuleMark = "clprintf2vk.language=cuda";

/// A kernel that uses CUDA's `extern __shared__` has one more parameter than its source: the last,
/// a local argument of this type, which takes the size that the launch gives.
inline constexpr std::string_view kDynamicSharedType = "extern __shared__";

inline bool HasDynamicShared(const Kernel& kernel) {
  return !kernel.parameters.empty() && kernel.parameters.back().type == kDynamicSharedType;
}

}  // namespace clprintf2vk

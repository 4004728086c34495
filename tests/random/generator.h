#pragma once

#include <cstdint>
#include <span>
#include <string>

// Random programs that are both OpenCL C 2.0 and, after a few macros, GNU C.

namespace clprintf2vk::test {

/// More than a GPU's subgroup, and no multiple of any subgroup size.
inline constexpr unsigned kGroupSize = 36;
inline constexpr unsigned kWorkItems = 2 * kGroupSize;
/// A kernel's one argument is zeroed memory with this much for each work-item: a region that it
/// writes at will, its hash of all else that it did, and a target for atomics.
inline constexpr unsigned kWordsPerItem = 16;

std::string KernelName(uint64_t seed);

/// A source file with one kernel for each seed. It must be compiled without strict aliasing.
std::string GenerateSource(std::span<const uint64_t> seeds);

}  // namespace clprintf2vk::test

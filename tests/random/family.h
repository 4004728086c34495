#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace clprintf2vk::test {

/// How a seed's kernel is launched. Its one argument is `words` words of zeroed memory.
struct Shape {
  unsigned items = 0;
  unsigned group = 0;  ///< It need not divide `items`.
  unsigned words = 0;
};

/// A kind of random program. Each is both OpenCL C 2.0 and, after a few macros, GNU C.
struct Family {
  /// A source file with one kernel for each seed. It must be compiled without strict aliasing.
  std::string (*source)(std::span<const uint64_t> seeds);
  Shape (*shape)(uint64_t seed);
  /// If set, the device runs this GLSL form of the kernel.
  std::string (*shader)(uint64_t seed) = nullptr;
};

/// Types, pointers, calls and every kind of control flow.
extern const Family kLanguageFamily;
/// Work-items that share memory without a race: barriers, fences, atomics and `volatile`, among
/// loops and branches that they leave at different times.
extern const Family kSharingFamily;
/// The same in whole groups and OpenCL C 1.2, which Oclgrind runs.
extern const Family kPlainSharingFamily;
/// The same as GLSL shaders, which are patched in place.
extern const Family kShaderFamily;

inline std::string KernelName(uint64_t seed) { return "seed" + std::to_string(seed); }

}  // namespace clprintf2vk::test

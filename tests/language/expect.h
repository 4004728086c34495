#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "tests/support/kernels.h"

namespace clprintf2vk::test {

using Longs = std::vector<int64_t>;

/// A run of a kernel whose parameters are `global long* out, int one` and then `arguments`. The
/// output starts as zeros, and `one` is a 1 that no compiler can see.
struct Trial {
  uint64_t items = 1;
  uint64_t group = items;
  std::vector<Argument> arguments{};
  std::map<uint32_t, uint64_t> spec_values{};
  /// It cannot be a shader: it stores or casts a pointer into a buffer, or counts on OpenCL's
  /// built-ins, collectives or alignment of vectors.
  bool needs_kernel_abi = false;
  bool needs_64_bits = false;  ///< Its results depend on the size of a pointer.
};

/// The first `count` values of `out`.
Longs ResultsOf(const Module& module, size_t count, const Trial& trial = {},
                RunSettings settings = {});

/// Compiles OpenCL C 2.0 with the half and 64-bit atomic extensions.
Module Compile(const std::string& source, const std::string& level = "2",
               unsigned pointer_bits = 64);

/// Expects the results as they are, under bounds checks, and without 8-bit and 16-bit types. If the
/// groups are whole and the arguments are buffers, expects them from a lowered shader too.
void ExpectResults(const Module& module, const Longs& expected, const Trial& trial = {});
/// The same for OpenCL C at -O2, which must give them at -O0 and with 32-bit pointers too.
void ExpectResults(const std::string& source, const Longs& expected, const Trial& trial = {});

Longs Tabulate(int64_t count, const std::function<int64_t(int64_t)>& value);

/// A Kernel module whose entry point `test` runs `body`, with `%out` and `%one` as above, and `%id`
/// as its global id. Types have names such as %uint, and %p_long is that of `%out`.
struct Assembly {
  std::string annotations{};
  std::string declarations{};
  std::string functions{};
  std::string body{};
  /// Ids of type %long, which go to out[%id * size + index].
  std::vector<std::string> results{};
};
Module KernelModule(const Assembly& parts);

}  // namespace clprintf2vk::test

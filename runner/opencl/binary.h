#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "runner/opencl/api.h"

namespace clprintf2vk::opencl {

/// What compiling or linking makes. It is still a Kernel module, so it suits every device.
struct Binary {
  cl_program_binary_type type = CL_PROGRAM_BINARY_TYPE_NONE;
  bool needs_uniform_groups = false;
  bool hides_argument_names = false;  ///< It is from source, without -cl-kernel-arg-info.
  std::vector<uint32_t> module{};
};

/// The bytes of CL_PROGRAM_BINARIES, of which a program that was never built has none.
size_t EncodedSize(const Binary& binary);
void Encode(const Binary& binary, std::byte* place);

/// Throws Error if the bytes are not ours, are damaged or are of a newer version.
Binary Decode(std::span<const std::byte> bytes);

}  // namespace clprintf2vk::opencl

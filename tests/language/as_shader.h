#pragma once

#include <cstdint>

#include "tests/support/kernels.h"

namespace clprintf2vk::test {

/// Makes a Shader module, of the kind that cannot be patched in place, from a Kernel module whose
/// entry point is `test`. Each parameter comes from a storage buffer, in order: a pointer is its
/// start, and a number its content.
Module AsShader(const Module& kernel, uint32_t group_size);

/// A GLSL shader that goes through the IR all the same.
Module LoweredGlsl(std::string_view source);

}  // namespace clprintf2vk::test

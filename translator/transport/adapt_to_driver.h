#pragma once

#include <cstdint>
#include <span>

#include "translator/spirv/editor.h"

// Edits that depend on the device, and so cannot be part of a translated module.
// Each needs a module from KeepEntryPoint.

namespace clprintf2vk::transport {

/// Asks the driver to keep the subnormals of floats of these widths, as OpenCL would.
void PreserveSubnormals(spirv::Editor& module, std::span<const uint32_t> widths);

/// For llvmpipe 22.3, where a fence yields like a barrier: in a loop whose trip count varies that
/// puts the real barriers out of step. Its atomics are sequentially consistent without fences.
void RemoveFences(spirv::Editor& module);

}  // namespace clprintf2vk::transport

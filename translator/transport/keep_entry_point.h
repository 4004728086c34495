#pragma once

#include <span>

#include "clprintf2vk/reflection.h"
#include "translator/spirv/instruction.h"

namespace clprintf2vk {

/// Cuts a translated module down to one kernel and what that reaches. Names, debug information,
/// readable prints, the stored reflection and the other kernels' capabilities all go, because the
/// validation layer copies or parses the whole module again for every message.
///
/// Needs:  a valid Vulkan module.
/// Leaves: one entry point, and no non-semantic instruction but the record markers.
spirv::Words KeepEntryPoint(std::span<const uint32_t> module, const Kernel& kernel);

}  // namespace clprintf2vk

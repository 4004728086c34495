#pragma once

#include <optional>
#include <span>

#include "translator/spirv/instruction.h"

namespace clprintf2vk {

/// glslang 12 sign-extends a string's byte outside ASCII over the rest of its word, so the bytes
/// there are lost, and perhaps the string's end. Returns a copy of such a module in which file
/// names and source text have question marks for what is lost, and no value for any other module.
///
/// Throws Error if a DebugPrintf string is damaged: it may have lost a conversion.
std::optional<spirv::Words> MendDamagedStrings(std::span<const uint32_t> module);

}  // namespace clprintf2vk

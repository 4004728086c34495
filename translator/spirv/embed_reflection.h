#pragma once

#include "clprintf2vk/reflection.h"
#include "translator/abi/json.h"
#include "translator/spirv/editor.h"

namespace clprintf2vk {

/// Stores the reflection and its format version in a module that has none, for ReadReflection.
void EmbedReflection(spirv::Editor& module, const Reflection& reflection);

/// ReadReflection, with the version of its format.
std::optional<metadata::Versioned> ReadEmbedded(std::span<const uint32_t> module);

}  // namespace clprintf2vk

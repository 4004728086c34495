#pragma once

#include "clprintf2vk/reflection.h"
#include "translator/spirv/editor.h"

namespace clprintf2vk {

/// Stores the reflection and its format version in a module that has none, for ReadReflection.
void EmbedReflection(spirv::Editor& module, const Reflection& reflection);

}  // namespace clprintf2vk

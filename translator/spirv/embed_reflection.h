#pragma once

#include "clprintf2vk/reflection.h"
#include "translator/spirv/editor.h"

namespace clprintf2vk {

/// Stores the reflection and its format version in the module, for ReadReflection.
void EmbedReflection(spirv::Editor& module, const Reflection& reflection);

/// Takes the stored reflection out again.
void RemoveReflection(spirv::Editor& module);

}  // namespace clprintf2vk

#pragma once

#include "clprintf2vk/reflection.h"
#include "translator/spirv/editor.h"

namespace clprintf2vk {

/// Makes a shader report each index that is out of bounds, and races in its shared memory.
///
/// Needs: a translated module. Throws Error unless it has one entry point.
void CheckShader(spirv::Editor& module, Reflection& reflection);

}  // namespace clprintf2vk

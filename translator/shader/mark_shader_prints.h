#pragma once

#include "clprintf2vk/translate.h"
#include "translator/spirv/editor.h"

namespace clprintf2vk {

/// Whether a Shader module can be rewritten in place. It cannot if it builds a printf string in
/// memory or uses any other OpenCL.std instruction; such a module is lowered like a kernel.
bool CanMarkInPlace(const spirv::Editor& module);

/// Replaces a Shader module's OpenCL.std printf and DebugPrintf calls with record markers, leaving
/// its interface alone, and fills in the reflection and warnings of `result`.
///
/// Leaves: a valid Vulkan 1.2 module with no OpenCL.std import.
void MarkShaderPrints(spirv::Editor& module, const TranslateOptions& options, Translation& result);

}  // namespace clprintf2vk

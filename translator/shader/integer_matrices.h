#pragma once

#include "translator/spirv/editor.h"

namespace clprintf2vk {

/// Replaces the matrices of integers and bools that glslang makes of HLSL's, and Vulkan forbids.
///
/// Each becomes an array of its columns. In a buffer, where it may lie row by row, it becomes a
/// struct of its scalars, so it keeps its layout and the order in which the reflection lists them.
/// Throws Error for a product or transpose of one, and for a store to a buffer's at a run-time
/// index.
void ReplaceIntegerMatrices(spirv::Editor& module);

}  // namespace clprintf2vk

#pragma once

#include "translator/spirv/editor.h"
#include "translator/spirv/module_index.h"

namespace clprintf2vk {

/// Asks the driver not to unroll a loop that either keeps an integer or updates it.
///
/// NVIDIA 580 unrolls `do { if (c) b = (id >> 3) + (b & 7); } while (i-- > 0);` wrongly: from the
/// third lap on, `b` lacks some of its updates. So it does with `b | 8` or `b << 4 >> 4` in place
/// of `b & 7`. Its rule is not known, but the same loops are right when they stay rolled.
void KeepConditionalUpdatesRolled(spirv::Editor& module, const spirv::ModuleIndex& index);

/// Likewise for a shader that holds the integer in a variable, as glslang's do.
void KeepVariableUpdatesRolled(spirv::Editor& module);

}  // namespace clprintf2vk

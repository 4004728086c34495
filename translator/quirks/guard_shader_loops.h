#pragma once

#include "translator/spirv/editor.h"

// The two faults of guard_loops.h, in a shader that is patched in place and so never becomes IR.

namespace clprintf2vk {

/// Gives a loop that sets a variable or makes a value before it ends one more exit, at its header,
/// which no lane takes. Whatever outlives the loop then does so in a phi with two sources.
///
/// Needs: one entry point.
void GuardShaderLoops(spirv::Editor& module);

/// Keeps the spare lanes of a partial subgroup out of a shader that has loops.
///
/// Needs: one entry point.
void ShutOutSpareLanes(spirv::Editor& module);

}  // namespace clprintf2vk

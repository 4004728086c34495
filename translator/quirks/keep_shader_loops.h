#pragma once

#include "translator/spirv/editor.h"

namespace clprintf2vk {

/// What KeepEndlessLoops does, for a shader that is patched in place. Its counters may still be in
/// variables, so a loop is taken to end if it has the shape of a `for` with a step.
///
/// Needs: a module from KeepEntryPoint.
void KeepShaderLoops(spirv::Editor& module);

}  // namespace clprintf2vk

#pragma once

#include "translator/ir/module.h"

namespace clprintf2vk {

/// Mesa deletes a loop that stores nothing and whose values are not used, without asking whether it
/// ends: on lavapipe 22.3 and 26.2, `while (x != 1) x = next(x);` finishes at once for any x. Other
/// compilers may assume as much, so every driver gets the remedy.
///
/// Such a loop gains a store that never runs. Loops that are certain to end, or that compute
/// something, stay as they are.
///
/// Needs:  MakeReducible, Simplify, and AddChecks, which would take the store for the kernel's.
void KeepEndlessLoops(ir::Function& function);

}  // namespace clprintf2vk

#pragma once

#include "translator/ir/module.h"

namespace clprintf2vk {

/// Mesa deletes a loop that stores nothing and whose values are not used, without asking whether it
/// ends: on lavapipe 22.3 and 26.2, `while (x != 1) x = next(x);` finishes at once for any x. Other
/// compilers may assume as much, so every driver gets the remedy.
///
/// A driver knows the group's size and may find more to be unused than we can. So unless a loop is
/// certain to end, or has an effect in every lap, it counts its laps for a store that never runs.
/// It also gains an exit that is never taken. A driver that saw no way out would drop all that
/// follows the loop: that store, and the probe that tells when a loop was cut short.
///
/// Needs:  MakeReducible, and AddChecks, which would take the store for the kernel's own.
void KeepEndlessLoops(ir::Function& function);

}  // namespace clprintf2vk

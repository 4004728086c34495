#pragma once

#include "translator/ir/module.h"

namespace clprintf2vk {

/// Moves the code from a spin loop's exit to the release of its lock inside the loop.
///
/// A lane that leaves a loop waits there for the rest of its subgroup, so it would keep the lock
/// that they spin for. Sources avoid that by releasing it inside the loop, but a compiler sees only
/// a path that always leaves, and moves it out. No work-item's own order of operations changes.
///
/// Needs: MakeReducible.
void NestCriticalSections(ir::Function& function);

}  // namespace clprintf2vk

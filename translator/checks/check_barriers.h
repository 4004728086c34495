#pragma once

#include "translator/checks/stopping.h"

namespace clprintf2vk::checks {

/// Reports a barrier that only some of a group reach, and work-items that wait at different ones.
///
/// Each work-item counts the barriers that it reaches, with its return as the last, and compares
/// its count and its place with the furthest that its group has come. Whoever is second to arrive
/// sees a difference, and reports it at once: what follows such a barrier may never run.
///
/// Needs: LowerCollectives.
void CheckBarriers(ir::Function& function, Kernel& kernel, Stopping& stopping);

}  // namespace clprintf2vk::checks

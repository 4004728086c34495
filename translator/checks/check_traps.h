#pragma once

#include <vector>

#include "translator/checks/stopping.h"

namespace clprintf2vk::checks {

/// Makes a fault of each trap and failed assertion, and of each loop that has no exit and does
/// nothing. Lists them in `kernel`.
///
/// Unless `is_checked`, an unreachable point is taken at its word, and a work-item returns at its
/// fault, because nothing would guard the accesses that follow.
void CheckTraps(ir::Function& function, Kernel& kernel, Stopping& stopping, bool is_checked);

}  // namespace clprintf2vk::checks

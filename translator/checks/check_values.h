#pragma once

#include "translator/ir/module.h"

namespace clprintf2vk {

/// Follows undefined values as the kernel runs, and stops a work-item where one decides a branch,
/// forms an address, is printed or is stored to global memory. Until then it is no fault.
///
/// With Module::tracks_lanes a value is undefined if a vector's index was out of range. With
/// Module::tracks_unset so is a quotient of a division by zero, and what was never set in local or
/// private memory. Without it, any store ends the trail and is a fault.
///
/// Needs:  one function; no kCopy and no kPrintf.
/// Leaves: no kUnset, kDeclare or kLaneIndex, but kRequire for AddChecks.
void CheckValues(ir::Function& function, Kernel& kernel);

}  // namespace clprintf2vk

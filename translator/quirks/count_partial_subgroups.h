#pragma once

#include "translator/ir/module.h"

namespace clprintf2vk {

/// Counts a partial last subgroup, which lavapipe 22.3 leaves out of NumSubgroups: with 8 lanes it
/// reports 1 for a group of 11 and 2 for a group of 20, while SubgroupId is right. No device can
/// have fewer subgroups than it takes to hold the group, so raising the count to that is right
/// everywhere.
///
/// Needs:  InlineCalls, and to run before LayOutLaunch.
void CountPartialSubgroups(ir::Function& function);

}  // namespace clprintf2vk

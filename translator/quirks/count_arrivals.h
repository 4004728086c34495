#pragma once

#include "translator/ir/module.h"

namespace clprintf2vk {

/// The remedy for the fault of subgroup_barriers.h that is right on every device. In a kernel whose
/// subgroups may pass different numbers of subgroup barriers, each subgroup counts itself in local
/// memory as it reaches a work-group barrier or the end, and repeats a barrier until all have. On a
/// device whose barriers work, that takes one lap.
///
/// Needs: InlineCalls, and to run before CountPartialSubgroups and PlaceMemory.
void CountArrivals(ir::Function& kernel);

}  // namespace clprintf2vk

#pragma once

#include "translator/spirv/editor.h"
#include "translator/spirv/module_index.h"

// lavapipe 26.2 runs each subgroup as a coroutine, and yields at a subgroup's barrier as it does at
// the work-group's. Subgroups that pass different numbers of them fall out of step: they run
// through the real barriers, and those that are not done when the first one ends are dropped.
// count_arrivals.h has the remedy for a module that is stored.

namespace clprintf2vk {

/// For that driver alone, whose subgroups run in lockstep: leaves only each such barrier's fence.
void RemoveSubgroupBarriers(spirv::Editor& module, const spirv::ModuleIndex& index);

}  // namespace clprintf2vk

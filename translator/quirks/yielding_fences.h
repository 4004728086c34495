#pragma once

#include "translator/spirv/editor.h"
#include "translator/spirv/module_index.h"

// lavapipe 22.3 runs each subgroup as a coroutine, and ends a work-group when any one of them ends.
// Whatever orders memory at work-group or device scope yields as a barrier does: a fence, an atomic
// with semantics, an access that makes its pointer available or visible. In a loop whose trip count
// varies, that puts the real barriers out of step and drops work-items. At any other scope the
// driver deletes the ordering instead (remove_scoped_barriers in lvp_pipeline.c).
//
// Both remedies therefore change the scope. They also make the loads around a fence volatile, since
// the driver would reuse a loaded value across a fence that it has deleted.

namespace clprintf2vk {

/// Orders at queue-family scope, which holds the whole dispatch and so is right on every device.
///
/// Needs: the Vulkan memory model, and no fence in a function that is called.
void WidenFences(spirv::Editor& module, const spirv::ModuleIndex& index);

/// For that driver alone. Atomics on a spare word of local memory take a fence's place, because it
/// compiles them as sequentially consistent.
///
/// Needs: one entry point.
void ReplaceFences(spirv::Editor& module, const spirv::ModuleIndex& index);

}  // namespace clprintf2vk

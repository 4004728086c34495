#pragma once

#include "translator/ir/module.h"

namespace clprintf2vk {

/// Works around two faults of lavapipe 22.3 in loops that lanes leave at different times.
///
/// - It goes on computing for a lane that has left, so a value that is used after the loop is that
///   of the subgroup's last iteration. Only phis keep each lane's own, and it deletes a phi that
///   has one source.
/// - The spare lanes of a partial subgroup run too, and load zeros, so they may never leave.
///
/// One more exit mends both: the spare lanes take it at the loop's header, and it gives a second
/// source to a phi for each value that outlives the loop. No real work-item ever takes it.
///
/// Needs:  Structurize, and in a kernel LayOutLaunch, which may turn arguments into loads.
void GuardLoops(ir::Function& function);

}  // namespace clprintf2vk

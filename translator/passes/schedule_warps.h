#pragma once

#include "translator/ir/module.h"

namespace clprintf2vk {

/// Gives a kernel warps of 32 lanes on a device with subgroups of any size.
///
/// Lanes can only meet through local memory and a barrier, which every thread of the block must
/// reach, whereas a warp operation may lie in any branch or loop. So the kernel becomes one loop of
/// rounds. In a round each thread that may move runs on to its next *site*: a warp operation, a
/// barrier or the kernel's end. Then all threads meet, and learn which of them may move next.
/// As on NVIDIA's GPUs since Volta, a mask's lanes may thus wait in different places, and nothing
/// waits for a thread that has returned.
///
/// Does nothing to a kernel without a kWarp.
///
/// Needs:  InlineCalls, LowerCollectives, reducible control flow, and any checks, which must see
/// the
///         source's own barriers.
/// Leaves: no kWarp. Adds blocks, barriers and local variables.
void ScheduleWarps(ir::Function& function);

}  // namespace clprintf2vk

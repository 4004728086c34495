#pragma once

#include "translator/ir/module.h"

namespace clprintf2vk {

/// Makes explicit what CUDA code takes for granted of NVIDIA's warps:
/// - The lanes of a warp reach `volatile` memory together, one statement after another.
/// - A barrier does not wait for threads that have returned, and counts those that wait at another.
///   Where there may be such threads, the kernel gains a warp operation that does nothing, so that
///   ScheduleWarps takes charge of its barriers.
///
/// Does nothing unless Module::is_cuda.
///
/// Needs:  InlineCalls, LowerCopies.
/// Leaves: more kWarp.
void KeepLockstep(ir::Function& function);

}  // namespace clprintf2vk

#pragma once

#include "translator/ir/module.h"

namespace clprintf2vk {

/// Puts the launch fields that the kernel reads into push constants, and its arguments after them,
/// or in a buffer if they do not fit. Describes the result, and the launch constants, in `kernel`.
///
/// Needs:  PlaceMemory; no dead code, which would claim fields.
/// Leaves: no kLaunchField, kArgumentWord or WorkgroupSize built-in.
void LayOutLaunch(ir::Function& function, Kernel& kernel);

}  // namespace clprintf2vk

#pragma once

#include "translator/checks/objects.h"
#include "translator/checks/stopping.h"

namespace clprintf2vk::checks {

/// Makes each work-item report its first data race in local memory, global memory or an image, as
/// it returns. A race stops nothing, so what the kernel prints stays whole.
///
/// Needs: LowerOrderings, and to run before CheckBounds, which replaces the pointers.
void CheckRaces(ir::Function& function, Kernel& kernel, const Objects& objects, Stopping& stopping);

}  // namespace clprintf2vk::checks

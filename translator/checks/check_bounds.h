#pragma once

#include "translator/checks/objects.h"
#include "translator/checks/stopping.h"

namespace clprintf2vk::checks {

/// Tests each memory access against its object, and lists in `kernel` those that can fail. A bad
/// access never reaches memory that another work-item or the host can see.
void CheckBounds(ir::Function& function, Kernel& kernel, Objects& objects, Stopping& stopping);

}  // namespace clprintf2vk::checks

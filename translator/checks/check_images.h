#pragma once

#include "translator/checks/stopping.h"

namespace clprintf2vk::checks {

/// Stops a work-item at a read or write of an image that OpenCL leaves undefined.
///
/// Needs: ResolveImages.
void CheckImages(ir::Function& function, Kernel& kernel, Stopping& stopping);

}  // namespace clprintf2vk::checks

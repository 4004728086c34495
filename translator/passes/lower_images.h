#pragma once

#include "translator/ir/module.h"
#include "translator/reader/device_library.h"

namespace clprintf2vk {

/// Turns reads and writes of images into accesses of their buffers. None of those can stray, so
/// they need no checks of their own: a read outside an image is clamped, and a write is dropped.
///
/// Needs:  ResolveImages and AddChecks.
/// Leaves: no image instruction.
void LowerImages(ir::Function& function, const Kernel& kernel, reader::DeviceLibrary& library);

}  // namespace clprintf2vk

#pragma once

#include "translator/ir/module.h"
#include "translator/reader/device_library.h"

namespace clprintf2vk {

/// Gives a run of sums and products one test and one slow path, in place of one for each.
///
/// A driver inlines every call, and its compile time follows the size of the result. So the run is
/// computed with the device's own instructions, and if any operand was small enough to matter, a
/// loop computes it again, one operation at a time.
///
/// Needs: the library calls that KeepSubnormals makes, and a device that does not ration loops.
void ShareSlowPaths(ir::Function& function, reader::DeviceLibrary& library);

}  // namespace clprintf2vk

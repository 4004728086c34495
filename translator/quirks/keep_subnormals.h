#pragma once

#include "translator/ir/module.h"
#include "translator/reader/device_library.h"

namespace clprintf2vk {

/// Sends to the device library each operation on doubles that could meet or make a subnormal. The
/// library tries the device's own instruction first, and tests its operands or its result.
///
/// Vulkan lets a device flush doubles unless it offers DenormPreserve, and OpenCL does not.
/// lavapipe 26.2 offers no such mode, and sets its threads to flush whatever the shader says.
void KeepSubnormals(ir::Function& function, reader::DeviceLibrary& library);

}  // namespace clprintf2vk

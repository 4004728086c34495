#pragma once

#include "translator/ir/module.h"
#include "translator/reader/device_library.h"

namespace clprintf2vk {

/// Sends double division and square roots to the device library, which rounds them correctly.
///
/// Vulkan promises them only a float's precision. RADV 22.3 multiplies by a reciprocal, so that
/// 49.0 / 49.0 is below 1 and 1e308 / 1e308 is 0. Only drivers that were seen to round correctly
/// keep their own instructions.
void DivideExactly(ir::Function& function, reader::DeviceLibrary& library);

}  // namespace clprintf2vk

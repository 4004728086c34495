#pragma once

#include "translator/ir/module.h"
#include "translator/reader/device_library.h"

namespace clprintf2vk {

/// Sends to the device library the conversions that Vulkan lacks: those of half, and those with a
/// rounding mode. If widening floats is all that the function does with doubles, that goes there
/// too, and the function needs no Float64. A device with exact halves converts them to and from
/// float itself, and adds, subtracts and multiplies them.
///
/// Leaves: conversions between float, double and integers only, rounding to nearest.
void LowerFloatConversions(ir::Function& function, reader::DeviceLibrary& library);

}  // namespace clprintf2vk

#pragma once

#include "translator/spirv/editor.h"

namespace clprintf2vk::spirv {

/// Lets the module's code reach memory through 64-bit device addresses.
void UseDeviceAddresses(Editor& module);

/// Lets it load and store single bytes there.
void UseByteAccess(Editor& module);

}  // namespace clprintf2vk::spirv

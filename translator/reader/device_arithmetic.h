#pragma once

#include "translator/ir/builder.h"

// Whether the device's own instruction gives OpenCL's result. For a known device each answer is a
// constant. For the portable target it comes from a launch constant, and is no by default.

namespace clprintf2vk::reader {

ir::Value DeviceFusesFma(ir::Builder& builder);
/// Of double division and square roots.
ir::Value DeviceDividesExactly(ir::Builder& builder);
/// Of doubles.
ir::Value DeviceKeepsSubnormals(ir::Builder& builder);

}  // namespace clprintf2vk::reader

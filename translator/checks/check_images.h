#pragma once

#include "translator/checks/stopping.h"
#include "translator/passes/image_position.h"

namespace clprintf2vk::checks {

/// Stops a work-item at a read or write of an image that OpenCL leaves undefined.
///
/// Needs: ResolveImages.
void CheckImages(ir::Function& function, Kernel& kernel, Stopping& stopping);

/// The first `count` coordinates, as a fault's detail has them (faults.h).
ir::Value PackCoordinates(ir::Builder& builder, const images::Position& position, uint32_t count);

}  // namespace clprintf2vk::checks

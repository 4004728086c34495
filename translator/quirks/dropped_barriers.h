#pragma once

#include "translator/spirv/editor.h"
#include "translator/spirv/module_index.h"

namespace clprintf2vk {

/// For lavapipe 22.3, which deletes a work-group barrier unless it orders some memory at work-group
/// or device scope (remove_scoped_barriers in lvp_pipeline.c). `barrier(0)` and GLSL's
/// controlBarrier() can ask for less. A barrier that the driver keeps is added ahead of each such
/// one, or replaces it if it orders nothing. That is right on every device.
void KeepBarriers(spirv::Editor& module, const spirv::ModuleIndex& index);

}  // namespace clprintf2vk

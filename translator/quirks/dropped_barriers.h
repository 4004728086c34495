#pragma once

#include "translator/spirv/editor.h"

namespace clprintf2vk {

/// For lavapipe 22.3, which deletes a work-group barrier unless it orders some memory at work-group
/// or device scope (remove_scoped_barriers in lvp_pipeline.c). GLSL's controlBarrier() can ask for
/// less. Each such barrier gains a second one that the driver keeps.
void KeepBarriers(spirv::Editor& module);

}  // namespace clprintf2vk

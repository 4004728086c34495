#pragma once

#include "clprintf2vk/translate.h"
#include "translator/ir/module.h"
#include "translator/passes/program_data.h"

namespace clprintf2vk {

/// Gives all memory a form that Vulkan has. Each class of private or local variables (see
/// ir/points_to.h) becomes one array, global memory is reached by device address, and an access
/// that may reach several spaces tests the pointer's tag.
///
/// Needs:  SplitAccesses; no kCopy and no kPrintf.
/// Leaves: no kAddress. Adds blocks.
void PlaceMemory(ir::Function& function, ProgramData& program_data,
                 const TranslateOptions& options);

}  // namespace clprintf2vk

#pragma once

#include "translator/ir/module.h"
#include "translator/reader/device_library.h"

namespace clprintf2vk {

/// Builds the work-group's reductions, scans and broadcasts, which Vulkan lacks, from local memory
/// and barriers. They do not depend on how the group is cut into subgroups. Also counts the
/// work-items of each subgroup, at the start, where all of them are active.
///
/// Needs:  InlineCalls.
/// Leaves: no kCollective and no kSubgroupItems. Adds blocks, barriers and local variables.
void LowerCollectives(ir::Function& kernel, reader::DeviceLibrary& library);

}  // namespace clprintf2vk

#pragma once

#include <functional>

#include "translator/ir/module.h"

namespace clprintf2vk {

/// Where a variable lies in the program's data.
using OffsetInData = std::function<uint64_t(const ir::Variable*)>;

/// Quirk::kLaneLoops. lavapipe 22.3 makes a loop over the lanes of each load through an address,
/// which is slow to compile and to run. Of a fetch from a texel buffer it makes straight code. It
/// does that for a uniform buffer too, but takes over four times as long to compile 3,200 loads.
///
/// So each load from a constant at program scope reads the same bytes through a texel buffer. It
/// sets Kernel::table_words. The old load stays, with no use, for AddChecks to test.
///
/// Under Quirk::kBranchingGathers a fetch is a call. That compiles several times as fast as a load
/// and runs at a quarter of the speed, so only a kernel with very many such loads is changed.
///
/// Needs: AddChecks comes next.
void GatherTables(ir::Function& function, Kernel& kernel, const OffsetInData& offset_of);

}  // namespace clprintf2vk

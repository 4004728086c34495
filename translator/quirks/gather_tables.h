#pragma once

#include <functional>

#include "translator/ir/module.h"

namespace clprintf2vk {

/// Where a variable lies in the program's data.
using OffsetInData = std::function<uint64_t(const ir::Variable*)>;

/// Quirk::kLaneLoops. lavapipe 22.3 makes a loop over the lanes of each load through an address,
/// and straight code of a load from a uniform buffer. A cipher's 1,280 lookups take 7.1 s to
/// compile as the first and 1.3 s as the second, and then run five times as fast.
///
/// So each load from a constant at program scope reads the same bytes through a uniform buffer, if
/// they lie in the first 64 KiB of the program's data. It sets Kernel::uniform_data_size. The old
/// load stays, with no use, for AddChecks to test. The driver gives zero beyond the buffer.
///
/// Needs: AddChecks comes next.
void GatherTables(ir::Function& function, Kernel& kernel, const OffsetInData& offset_of);

}  // namespace clprintf2vk

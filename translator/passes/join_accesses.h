#pragma once

#include "translator/ir/module.h"

namespace clprintf2vk {

/// Joins neighbouring loads, and neighbouring stores, of global memory into vectors of up to 16
/// bytes. A GPU then makes one memory request, and a CPU driver one loop over the lanes.
///
/// Needs:  everything else is done, because no other pass knows of such accesses.
void JoinAccesses(ir::Function& function);

}  // namespace clprintf2vk

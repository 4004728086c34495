#pragma once

#include "translator/ir/module.h"

namespace clprintf2vk {

/// Joins neighbouring loads, and neighbouring stores, of global memory into vectors of up to 16
/// bytes, for which a GPU makes one memory request.
///
/// `in_pairs` is for a driver that takes a vector apart again, and goes over the lanes for each
/// component. Two aligned words then become one 64-bit value, which halves that code.
///
/// Needs:  everything else is done, because no other pass knows of such accesses.
void JoinAccesses(ir::Function& function, bool in_pairs);

}  // namespace clprintf2vk

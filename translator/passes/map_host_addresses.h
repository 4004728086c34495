#pragma once

#include "translator/ir/module.h"

namespace clprintf2vk {

/// Converts between a checked module's pointers and the host's addresses, as address_map.h lays
/// out.
///
/// Needs:  a kernel of a 64-bit module, whose calls are inlined and whose printf calls are lowered.
/// Leaves: no kToAddress or kToPointer. Adds blocks and loops.
void MapHostAddresses(ir::Function& function);

}  // namespace clprintf2vk

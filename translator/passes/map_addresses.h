#pragma once

#include "translator/ir/module.h"
#include "translator/passes/program_data.h"

namespace clprintf2vk {

/// Makes a phi of pointers from each phi of addresses that is turned back into a pointer, so that
/// the conversions around a promoted variable cancel out. Returns whether it changed anything.
bool PromoteAddressPhis(ir::Function& function);

/// Converts between pointers and a 32-bit module's addresses, or the host's, as address_map.h lays
/// out.
///
/// Needs:  a kernel whose calls are inlined and whose printf calls are lowered.
/// Leaves: no kToAddress or kToPointer. Adds blocks and loops.
void MapAddresses(ir::Function& function, ProgramData& program_data);

}  // namespace clprintf2vk

#pragma once

#include "translator/ir/module.h"
#include "translator/quirks/adapt_to_driver.h"
#include "translator/spirv/editor.h"
#include "translator/spirv/module_index.h"

// lavapipe 26.2 carries out a global load whose address is the same in all lanes even when no lane
// is active: after a loop's last `break`, or in a short `if` that was not taken. It then reads past
// the end of a buffer, or through null, and crashes on a correct kernel.
//
// The remedy adds to each address the top bit of the lane's number. That is zero, but the driver
// takes it to differ between lanes, and then loads for the active ones only. That triples the work
// where all lanes read one place, so there an idle subgroup loads from a safe place instead.

namespace clprintf2vk {

/// For a module that is stored, which must carry the remedy and list the feature that it needs.
///
/// Needs: JoinAccesses, which compares addresses.
void GuardIdleLoads(ir::Function& kernel);

/// For a module of any origin, as it is loaded. It also applies branching_gathers.h, whose loads
/// need the same safe place.
///
/// Needs: one entry point.
void GuardIdleLoadsInPlace(spirv::Editor& module, const spirv::ModuleIndex& index,
                           const Target& target, const ReadableAddress& readable_address);

}  // namespace clprintf2vk

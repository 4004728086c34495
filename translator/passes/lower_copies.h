#pragma once

#include "translator/ir/module.h"

namespace clprintf2vk {

// The two ends of a copy may overlap, because LLVM's back end writes memmove as one.

/// Turns each short copy of known length into loads and stores, so that PromoteVariables can still
/// move both ends into registers. A copy may be longer if nothing else keeps them in memory.
/// Returns whether there was one.
bool UnrollShortCopies(ir::Function& function);

/// Turns every copy into a loop that steps by the widest unit that its alignment allows.
///
/// Leaves: no kCopy. Adds blocks, so it runs before Structurize.
void LowerCopies(ir::Function& function);

}  // namespace clprintf2vk

#pragma once

#include "translator/ir/module.h"

namespace clprintf2vk::ir {

// Slots are the way out of SSA form and back. A pass that moves control flow, or that needs a
// mutable value, reads and writes numbered slots and then calls BuildSsa.

/// Replaces each phi with a slot, numbered from zero. Returns the first free slot.
uint32_t DemotePhis(Function& function);

/// Sends through slots, numbered from `next_slot`, each value that no longer dominates a use.
/// The function must have no phis.
void DemoteStrandedValues(Function& function, uint32_t next_slot);

/// Replaces all slots with values and phis. A slot that was never written reads as zero.
void BuildSsa(Function& function);

}  // namespace clprintf2vk::ir

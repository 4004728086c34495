#pragma once

#include "translator/ir/module.h"

namespace clprintf2vk {

/// A remedy of Quirk::kInlinedCalls. Drops a load that repeats an earlier one, unless a write, a
/// synchronization or the start of a lap may lie between them.
///
/// A compiler takes printf to write any memory, and so loads every operand again after each call.
/// A checked load is among the slowest things for lavapipe to compile.
///
/// Needs:  LowerPrintf, and no check yet, so that a load's check goes with it.
/// Leaves: dead code, for Simplify.
void ShareLoads(ir::Function& function);

}  // namespace clprintf2vk

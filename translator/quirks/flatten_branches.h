#pragma once

#include "translator/ir/module.h"

namespace clprintf2vk {

/// A remedy of Quirk::kInlinedCalls. Replaces branches whose arms hold only arithmetic by selects.
///
/// lavapipe gives each phi a variable and each arm a masked store to it, and cannot share a value
/// between two arms. Side by side in one block, arms that compute the same values have them once. A
/// dense switch is chosen by its selector's bits, so one that shifts an array by n places becomes a
/// barrel shifter. Every lane then computes every arm, as it does on lavapipe 22.3 in any case.
///
/// Needs:  every check is in place, since an arm now runs also where it was not taken.
/// Leaves: copies and dead code, for Simplify.
void FlattenBranches(ir::Function& function);

}  // namespace clprintf2vk

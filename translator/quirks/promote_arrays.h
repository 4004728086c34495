#pragma once

#include "translator/ir/module.h"

namespace clprintf2vk {

// About how many instructions lavapipe makes of an access in memory. It takes a run-time index
// apart lane by lane.
inline constexpr int64_t kFixedAccessCost = 2;
inline constexpr int64_t kIndexedAccessCost = 32;

/// A remedy of Quirk::kInlinedCalls. Moves a short private array into registers although it is
/// indexed at run time, where that makes less code. Such a load then chooses among the elements,
/// and such a store passes over each of them. So one loop that fills an array does not keep a
/// thousand other accesses in memory, and out of the reach of FlattenBranches.
/// Returns whether it moved any.
///
/// Needs:  PlaceMemory, and Simplify has folded the indexes.
bool PromoteArrays(ir::Function& function);

}  // namespace clprintf2vk

#pragma once

#include "translator/ir/module.h"

namespace clprintf2vk {

/// The `immediate` of a kFence: what in the source it stands for.
enum class FenceRole : uint8_t {
  kAlone,
  kReleases,  ///< The order of the atomic that follows.
  kAcquires,  ///< That of the one before.
  kOfBarrier,
};

/// Leaves all ordering of memory to fences and work-group barriers. Each atomic becomes a relaxed
/// one between the fences that its order needs, and a subgroup barrier whose memory scope is wider
/// than the subgroup gets a fence on each side. An order or a scope that is chosen at run time
/// counts as the strongest.
///
/// Needs:  Simplify, so that what can be constant is. Throws Error for a barrier that is not for a
///         work-group or a subgroup.
/// Leaves: atomics without scope and semantics, and subgroup barriers of subgroup memory scope.
void LowerOrderings(ir::Function& function);

}  // namespace clprintf2vk

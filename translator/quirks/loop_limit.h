#pragma once

#include <array>
#include <functional>

#include "translator/spirv/generator.h"

// Quirk::kLoopLimit. lavapipe 22.3 gives a subgroup 65,535 iterations for all its loops together.
// Once they are spent, each loop silently ends after its first. Nothing lifts the limit, so a
// kernel can only notice it.

namespace clprintf2vk {

/// Writes the code that tells the host of a cut.
using CutReport = std::function<void(spirv::Code&)>;

/// Returns a Private word that is no longer zero once one of the invocation's loops has been cut
/// short, or 0 if the module has no loop. At a record it is also set if a barrier lies between that
/// and a cut elsewhere in the group. It spends no iteration. The driver can reshape a loop so that
/// a cut is missed, which leaves that one to ProbeLoopLimit.
///
/// `report`, if there is one, runs after each outermost loop once the word is set, because the
/// values of a cut loop may crash the kernel before it ends.
///
/// Needs: a module from KeepEntryPoint, with its record markers still in place.
spirv::Id WatchLoopLimit(spirv::Generator& generator, const CutReport& report);

/// Whether the iterations are spent, found by a loop that should have two. `opaque_twos` must be
/// two values that the driver cannot know to be equal. Ends the current block.
spirv::Id ProbeLoopLimit(spirv::Generator& generator, spirv::Code& code,
                         std::array<spirv::Id, 2> opaque_twos);

}  // namespace clprintf2vk

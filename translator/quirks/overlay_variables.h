#pragma once

#include "translator/quirks/call_facts.h"

namespace clprintf2vk {

/// A remedy of Quirk::kInlinedCalls. Makes one variable of private variables that are alike and
/// are in use in different blocks. Once calls share a body, each would seem to be live in all of
/// the loop and need phis throughout it, and the body would have to choose among those in memory.
///
/// Needs: Simplify has folded the addresses.
void OverlayVariables(ir::Function& kernel, const Footprints& footprints);

}  // namespace clprintf2vk

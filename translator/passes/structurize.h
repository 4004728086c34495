#pragma once

#include "translator/ir/module.h"

namespace clprintf2vk {

/// Rebuilds the control flow as the nested selections and loops that Vulkan requires.
///
/// No block is duplicated, so each barrier still exists once, and lanes rejoin before any block
/// that several paths reach. A plain `if` or a loop with one exit gains no selector.
///
/// Needs:  MakeReducible.
/// Leaves: blocks in structured order with their merge blocks set, one return and no switch.
void Structurize(ir::Function& function);

}  // namespace clprintf2vk

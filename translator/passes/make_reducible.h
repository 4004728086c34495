#pragma once

#include "translator/ir/module.h"

namespace clprintf2vk {

/// Gives each cycle that can be entered at several blocks one header, which reads a selector and
/// goes on to the block that was meant. No block is duplicated.
void MakeReducible(ir::Function& function);

}  // namespace clprintf2vk

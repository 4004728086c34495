#pragma once

#include <cstdint>

#include "translator/ir/module.h"

namespace clprintf2vk {

/// Does what ir::DemotePhis does, but where there is a switch or many phis, those that feed one
/// another share a slot, and a value is not written to the slot that still holds it. So a variable
/// that passes a branch unchanged needs no phi there once the branch has been moved under a
/// selector.
uint32_t DemotePhisToSharedSlots(ir::Function& function);

}  // namespace clprintf2vk

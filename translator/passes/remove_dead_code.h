#pragma once

#include "translator/ir/module.h"

namespace clprintf2vk {

/// Removes the instructions that no effect depends on, cycles of phis included.
void RemoveDeadCode(ir::Function& function);

}  // namespace clprintf2vk

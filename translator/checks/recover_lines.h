#pragma once

#include "translator/ir/module.h"

namespace clprintf2vk::checks {

/// An optimizer drops the line of an access that it moves. A load then takes the line of its first
/// use, and a store that of its address, its value or the branch that it follows.
void RecoverLines(const ir::Function& function);

}  // namespace clprintf2vk::checks

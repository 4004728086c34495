#pragma once

#include "translator/ir/module.h"

namespace clprintf2vk {

/// Folds instructions, shares repeated ones, removes dead code and, until the function is
/// structured, follows constant branches and joins blocks. It never duplicates a block.
void Simplify(ir::Function& function);

}  // namespace clprintf2vk

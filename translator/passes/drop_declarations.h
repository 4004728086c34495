#pragma once

#include "translator/ir/module.h"

namespace clprintf2vk {

/// Removes each kDeclare that nothing can observe: the variable is wholly written or declared again
/// in the same block, with no read in between.
///
/// Needs:  Simplify has folded the addresses.
void DropDeclarations(ir::Function& function);

}  // namespace clprintf2vk

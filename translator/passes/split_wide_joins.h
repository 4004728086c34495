#pragma once

#include "translator/ir/module.h"

namespace clprintf2vk {

/// Turns each block with very many predecessors into a tree of joins. At one join, every variable
/// that any path changes takes a phi operand for every path; in a tree it takes a few at each
/// level.
void SplitWideJoins(ir::Function& function);

}  // namespace clprintf2vk

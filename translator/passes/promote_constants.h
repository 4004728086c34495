#pragma once

#include "translator/ir/module.h"

namespace clprintf2vk {

/// Moves to program scope, as a constant, each private variable whose every byte is written at most
/// once and with a constant. To read such a byte first would be undefined, so order does not
/// matter. This is how Zig builds its strings, and how C initializes a table in a function.
/// Returns whether there was one.
///
/// Needs:  the function is a whole kernel.
bool PromoteConstants(ir::Function& function);

}  // namespace clprintf2vk

#pragma once

#include <unordered_set>

#include "translator/ir/module.h"

namespace clprintf2vk {

/// Moves into registers each private variable that is only loaded and stored at constant offsets.
/// It is sliced wherever an access starts or ends, so unions and punned copies are promoted too.
/// Returns whether any was, because promoting one pointer often frees the variable behind it.
///
/// `is_whole_kernel` says that no other function can see the module-scope variables.
///
/// Needs:  Simplify has folded the addresses.
bool PromoteVariables(ir::Function& function, bool is_whole_kernel);

/// The private variables that only their copies of known length, if any, keep in memory.
std::unordered_set<const ir::Variable*> PromotableButForCopies(const ir::Function& function);

}  // namespace clprintf2vk

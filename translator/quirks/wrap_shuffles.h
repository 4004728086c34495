#pragma once

#include "translator/ir/module.h"

namespace clprintf2vk {

/// Keeps the lane that a shuffle reads inside the subgroup. `sub_group_shuffle_down` asks for one
/// outside it in every subgroup, which should only give an undefined value. lavapipe hands the
/// index to LLVM's `extractelement` unchecked (`emit_shuffle` in gallivm), where it is poison.
void WrapShuffles(ir::Function& function);

}  // namespace clprintf2vk

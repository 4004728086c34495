#pragma once

#include "translator/ir/module.h"

namespace clprintf2vk {

/// Keeps the lane that a shuffle reads inside the subgroup. A lane outside it only has an undefined
/// result, and `sub_group_shuffle_down` asks for one in every subgroup. lavapipe indexes an LLVM
/// vector with it unchecked, which is poison, and can spoil the lanes that are in range.
void WrapShuffles(ir::Function& function);

}  // namespace clprintf2vk

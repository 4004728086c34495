#pragma once

#include "translator/ir/module.h"

namespace clprintf2vk {

/// Compares two 64-bit values word by word if the function also subtracts them. NVIDIA 580 fuses
/// `a > b ? a - b : 0` into one operation, and can get that wrong.
void SplitBorrowCompares(ir::Function& function);

}  // namespace clprintf2vk

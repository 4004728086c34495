#pragma once

#include "translator/ir/module.h"

namespace clprintf2vk {

/// Shifts a 64-bit value left by 31 word by word. NVIDIA 580 turns that shift into a signed 32-bit
/// product with 2^31, which is negative there.
///
/// The same driver can get a test of one bit of a 64-bit value shifted right by 32 or more wrong.
/// Nothing is left to do about that here: Fold makes such a shift on the high word for every
/// target, because it is cheaper.
///
/// Needs:  no Simplify afterwards, which could make new shifts.
void SplitWideShifts(ir::Function& function);

}  // namespace clprintf2vk

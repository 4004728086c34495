#pragma once

#include "translator/ir/module.h"

namespace clprintf2vk {

/// Makes unsigned 64-bit comparisons word by word. NVIDIA 580 recognizes `a > b ? a - b : 0` in its
/// many spellings and gets it wrong. A test that only ends a loop stays, so that drivers still
/// count the iterations.
///
/// Needs:  MakeReducible.
void SplitWideCompares(ir::Function& function);

}  // namespace clprintf2vk

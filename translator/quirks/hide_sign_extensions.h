#pragma once

#include "translator/ir/module.h"

namespace clprintf2vk {

/// Spells a sign extension to 64 bits as two shifts. lavapipe 22.3 gets a signed comparison of an
/// OpSConvert with a constant wrong: `(long)-1 < 0x80000000L` is false. Its LLVM turns the shifts
/// back into an extension, after the faulty rewrite has run.
///
/// Needs:  WidenIntegers, and no Simplify afterwards, which would fold the shifts.
void HideSignExtensions(ir::Function& function);

}  // namespace clprintf2vk

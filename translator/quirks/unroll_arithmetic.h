#pragma once

#include "translator/ir/module.h"

namespace clprintf2vk {

/// A remedy of Quirk::kInlinedCalls. Unrolls each short loop of one block that only computes, and
/// whose laps follow from constants. Clang is kept from that for the sake of the checks, and the
/// driver knows only counters that add. Each loop that stays costs LLVM time for every value that
/// is live around it. Returns whether there was any.
bool UnrollArithmetic(ir::Function& function);

}  // namespace clprintf2vk

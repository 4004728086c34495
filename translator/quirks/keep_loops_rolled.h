#pragma once

#include "translator/ir/module.h"

namespace clprintf2vk {

/// A remedy of Quirk::kInlinedCalls. lavapipe unrolls every short loop, and takes milliseconds to
/// compile each copy of a global access. If that would add many, the loops that hold them stay
/// rolled. One that reaches a private array is left to the driver, which may move the array into
/// registers.
///
/// Needs: Structurize, and iterations to spare under Quirk::kLoopLimit.
void KeepLoopsRolled(ir::Function& kernel);

}  // namespace clprintf2vk

#pragma once

#include "translator/ir/module.h"

namespace clprintf2vk {

/// Whether a kernel stays far below the limit of Quirk::kLoopLimit even if each of its calls gains
/// a lap, and every lap runs all of its loops. That needs loops whose counts are constants.
///
/// Needs: MakeReducible, for its callees too.
bool HasIterationsToSpare(const ir::Function& kernel);

/// Whether it stays that far below if the driver unrolls none of its loops.
bool HasFewIterations(const ir::Function& kernel);

}  // namespace clprintf2vk

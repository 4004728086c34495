#pragma once

#include "translator/ir/module.h"

namespace clprintf2vk {

/// Makes all of a kernel's `extern __shared__` arrays one local argument, after its own parameters.
///
/// Needs: InlineCalls.
void BindDynamicShared(ir::Function& function, Kernel& kernel);

}  // namespace clprintf2vk

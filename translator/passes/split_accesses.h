#pragma once

#include "translator/ir/module.h"

namespace clprintf2vk {

/// Splits loads and stores until each moves 1, 2, 4 or 8 bytes and is aligned to its size, which
/// Vulkan requires.
void SplitAccesses(ir::Function& function);

}  // namespace clprintf2vk

#pragma once

#include "translator/ir/module.h"

namespace clprintf2vk {

/// Makes every work-group barrier order local memory. lavapipe 22.3 deletes one that orders no
/// memory, such as `barrier(0)`, so its work-items do not wait for each other's atomics.
void KeepEmptyBarriers(ir::Function& function);

}  // namespace clprintf2vk

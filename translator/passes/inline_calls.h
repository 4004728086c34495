#pragma once

#include "translator/ir/module.h"

namespace clprintf2vk {

/// Inlines every call but those that stay calls into the device library. Drivers would inline them
/// anyway, and this way variables reach registers and printf sees its strings.
///
/// Needs:  the callees have had their own calls inlined.
void InlineCalls(ir::Function& function);

}  // namespace clprintf2vk

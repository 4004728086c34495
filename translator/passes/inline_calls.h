#pragma once

#include <functional>

#include "translator/ir/module.h"

namespace clprintf2vk {

/// Inlines every call but those that stay calls into the device library. Drivers would inline them
/// anyway, and this way variables reach registers and printf sees its strings.
///
/// Needs:  the callees have had their own calls inlined.
void InlineCalls(ir::Function& function);

/// Also leaves the calls of each function that the caller `keeps` for later.
void InlineCallsExcept(ir::Function& function,
                       const std::function<bool(const ir::Function&)>& keeps);

}  // namespace clprintf2vk

#pragma once

#include "translator/ir/module.h"

namespace clprintf2vk {

/// Gives each lane its own copy of the values that a loop carries, if an inner loop may wait for
/// another work-item.
///
/// NVIDIA 580 keeps a counter that is the same in all lanes in one register for the subgroup. But
/// it lets lanes go on separately from a loop that retries a compare-exchange, and each part of the
/// subgroup then steps that one counter, so the outer loop ends early. The values start from a term
/// that is zero, but which the driver must take to differ between lanes.
///
/// Needs:  reducible control flow, and no Simplify afterwards.
void SeparateCounters(ir::Function& function);

}  // namespace clprintf2vk

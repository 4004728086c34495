#pragma once

#include "clprintf2vk/translate.h"
#include "translator/ir/module.h"

namespace clprintf2vk {

/// Makes the kernel report its faults, and lists in `kernel` where they can happen. Traps and
/// failed assertions are always reported; accesses out of bounds and unreachable points only if
/// `check_bounds`. A kernel that cannot fault gains no code.
///
/// A new check is a file beside check_bounds.cpp that calls Stopping::Require, a line here, and
/// its wording in fault_report.cpp.
///
/// Needs:  MakeReducible; no kCopy and no kPrintf.
/// Leaves: no kUnreachable but plain ones, and none if `check_bounds`.
void AddChecks(ir::Function& function, Kernel& kernel, const TranslateOptions& options);

}  // namespace clprintf2vk

#pragma once

#include "translator/ir/module.h"

namespace clprintf2vk {

/// Tests each memory access against its object, as checked_pointer.h lays out, and lists the
/// accesses and variables in `kernel`.
///
/// A bad access is skipped. From then on the work-item neither writes nor prints and leaves its
/// loops at the next chance, and at the end it makes one fault record. It does not simply return,
/// because the rest of its group may be waiting at a barrier.
///
/// Needs:  MakeReducible; no kCopy and no kPrintf.
void CheckBounds(ir::Function& function, Kernel& kernel);

}  // namespace clprintf2vk

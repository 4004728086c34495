#pragma once

#include "translator/ir/module.h"

namespace clprintf2vk {

/// Ties each use of an image to the kernel's parameters that it may be. Answers the queries, and
/// notes in `kernel` which texels each parameter takes. An access is split into a branch for each
/// parameter if their coordinates differ, or if `splits_all`.
///
/// Needs:  InlineCalls and PromoteVariables.
/// Leaves: no kImageQuery, and ir::ImageParametersOf each kImageRead and kImageWrite.
void ResolveImages(ir::Function& function, Kernel& kernel, bool splits_all);

}  // namespace clprintf2vk

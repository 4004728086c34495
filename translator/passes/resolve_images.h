#pragma once

#include "translator/ir/module.h"

namespace clprintf2vk {

/// Ties each use of an image to one of the kernel's parameters, with a branch where it may be one
/// of several. Answers the queries, and notes in `kernel` which texels each parameter takes.
///
/// Needs:  InlineCalls and PromoteVariables.
/// Leaves: no kImageQuery, and a constant handle in every kImageRead and kImageWrite.
void ResolveImages(ir::Function& function, Kernel& kernel);

}  // namespace clprintf2vk

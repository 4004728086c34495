#pragma once

#include <functional>
#include <vector>

#include "translator/ir/module.h"

namespace clprintf2vk::checks {

/// Gathers the instructions that are `wanted` into runs, which one test can serve: each member
/// `continues` the run so far, and only pure instructions lie between them.
std::vector<ir::Values> FindRuns(
    const ir::Function& function, const std::function<bool(const ir::Inst*)>& wanted,
    const std::function<bool(const ir::Values& run, const ir::Inst* next)>& continues);

}  // namespace clprintf2vk::checks

#pragma once

#include <optional>
#include <string>

#include "translator/ir/module.h"

namespace clprintf2vk::ir {

/// The first broken rule of the IR: block shape, edges, operand widths, and that a value dominates
/// its uses.
std::optional<std::string> FindViolation(const Function& function);

/// The function as text, for tests and debugging.
std::string ToText(const Function& function);

}  // namespace clprintf2vk::ir

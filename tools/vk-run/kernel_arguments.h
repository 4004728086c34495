#pragma once

#include <vector>

#include "tools/arguments/parse_argument.h"
#include "tools/cli/console.h"
#include "tools/cli/input.h"
#include "tools/cli/options.h"

namespace clprintf2vk::cli {

/// Reads each --arg, and gives them in the order of the kernel's parameters.
std::vector<ParsedArgument> ParseArguments(const RunCommand& command, const Input& input,
                                           const Kernel& kernel, Console& console);

}  // namespace clprintf2vk::cli

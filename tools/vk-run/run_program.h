#pragma once

#include <string>
#include <vector>

#include "tools/cli/console.h"
#include "tools/cli/options.h"

namespace clprintf2vk::cli {

/// Runs a program whose kernels get the options of `command`, and gives vk-run's exit status.
/// `words` start with its path, or with a name on the PATH.
int RunProgram(const RunCommand& command, std::vector<std::string> words, Console& console);

/// Makes our driver the only OpenCL platform of the programs that are run from now on.
void OfferOpenClDriver();

}  // namespace clprintf2vk::cli

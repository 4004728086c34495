#pragma once

#include <optional>

#include "tools/cli/console.h"
#include "tools/cli/options.h"

namespace clprintf2vk::cli {

/// Builds CUDA or HIP files and runs their `main`, and gives vk-run's exit status. No value if one
/// kernel is to be run instead: the files are of another kind or have no `main`, or the options are
/// those of a single launch.
std::optional<int> RunCudaProgram(const RunCommand& command, Console& console);

}  // namespace clprintf2vk::cli

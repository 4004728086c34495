#pragma once

#include <functional>

#include "tools/cli/console.h"
#include "tools/cli/options.h"

namespace clprintf2vk::cli {

/// Builds CUDA or HIP files and runs their `main`, and gives vk-run's exit status. It calls
/// `run_kernel` instead if they have no `main`, or the options are those of a single launch.
int RunCudaFiles(RunCommand command, Console& console,
                 const std::function<void(const RunCommand&, Console&)>& run_kernel);

}  // namespace clprintf2vk::cli

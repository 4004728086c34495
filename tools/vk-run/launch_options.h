#pragma once

#include "clprintf2vk/run.h"
#include "tools/cli/options.h"

// Turns vk-run's options into the runner's. Each function throws UsageError.

namespace clprintf2vk::cli {

Launch ParseLaunch(const RunCommand& command, const Kernel& kernel);

/// All but the callbacks.
Output ParseOutput(const RunCommand& command, const Launch& launch);

/// The transport and the timeout.
RunOptions ParseRunOptions(const RunCommand& command);

}  // namespace clprintf2vk::cli

#pragma once

#include "clprintf2vk/run.h"
#include "tools/cli/options.h"

// Turns vk-run's options into the runner's. Each function throws UsageError.

namespace clprintf2vk::cli {

Launch ParseLaunch(const RunCommand& command, const Kernel& kernel);

/// The coordinates that --only gives, which are none without it.
std::vector<uint64_t> ParseOnly(const RunCommand& command);

void CheckMaskedFeatures(const std::vector<std::string>& names);

/// All but the callbacks.
Output ParseOutput(const RunCommand& command, const Launch& launch);

/// The transport and the timeout.
RunOptions ParseRunOptions(const RunCommand& command);

/// Whether the options alone show that the run will not go through the layer.
bool RulesOutLayer(const RunCommand& command, const RunOptions& options);

}  // namespace clprintf2vk::cli

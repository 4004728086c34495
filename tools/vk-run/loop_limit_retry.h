#pragma once

#include <span>

#include "clprintf2vk/run.h"

namespace clprintf2vk::cli {

/// Device::Run, for a program that may have gained loops so as to compile faster. If it hits the
/// driver's loop limit, it runs again without them. Its text is held back until that is known.
RunResult RunWithinLoopLimit(Device& device, const Program& program,
                             std::span<const Argument> arguments, const Launch& launch,
                             const Output& output, const RunOptions& options);

}  // namespace clprintf2vk::cli

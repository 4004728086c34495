#pragma once

#include "clprintf2vk/reflection.h"
#include "runner/hosted/protocol.h"

namespace clprintf2vk::cli {

/// Writes the run.sh of a captured launch. `reflection` has its kernel alone.
void WriteReplayScript(const hosted::LaunchCaptured& launch, const Reflection& reflection);

}  // namespace clprintf2vk::cli

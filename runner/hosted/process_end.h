#pragma once

#include "runner/hosted/protocol.h"

// A CPU device's kernels die with their process, so their text needs the process to wait for them.

namespace clprintf2vk::hosted {

/// Has `finish` run once before this process ends by `exit`, `quick_exit`, `abort` or a fault.
///
/// A crash waits only if the journal has launches left, for 20 seconds at most, and then takes its
/// course. A signal that the program already handles or ignores is left to it.
void FinishBeforeProcessEnds(void (*finish)(), const Journal& journal);

/// Puts that ahead of the exit handlers that have been registered since.
void FinishBeforeNewExitHandlers();

}  // namespace clprintf2vk::hosted

#pragma once

#include "translator/quirks/call_facts.h"

// Quirk::kInlinedCalls. lavapipe 22.3 and 26.2 inline every call, and LLVM's back end then takes
// time that grows at least as fast as the result. Only a loop lets several calls share one body.

namespace clprintf2vk {

/// Whether one work-item may be waiting for another at any of the kernel's atomics, as for a lock.
///
/// Needs: MakeReducible, and no calls shared yet.
bool AtomicsMayWait(const ir::Function& kernel);

/// Lets the calls of each shareable function of one height jump to a single copy of it, which jumps
/// back by a switch. Returns whether there were any. A private variable that a callee reaches at
/// constant offsets is copied in and out, and so can still be promoted.
///
/// Such calls are left in place while callees are prepared. The kernel then inlines them from the
/// top down, so that calls from different functions meet. No barrier, collective or volatile access
/// ever lies in a new loop, because lanes may pass through it in different laps. Nor does an
/// atomic, in a kernel whose atomics may wait.
///
/// Needs: MakeReducible, and Simplify has folded the addresses.
bool ShareCalls(ir::Function& kernel, CallFacts& facts, uint32_t height, bool atomics_may_wait);

}  // namespace clprintf2vk

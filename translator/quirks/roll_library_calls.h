#pragma once

#include "translator/ir/module.h"
#include "translator/quirks/call_facts.h"

namespace clprintf2vk {

/// The remedy of Quirk::kInlinedCalls for the device library. Turns a run of calls in one block
/// into a loop that holds each callee once and makes one call in each lap.
///
/// The arithmetic between the calls has no effect, so every lap computes all of it and selects the
/// arguments that are due. Results that are no longer needed give up their place in the loop's
/// state, so a run that repeats itself needs no more code than its first round.
///
/// Returns whether it made a loop.
bool RollLibraryCalls(ir::Function& function, CallFacts& facts);

}  // namespace clprintf2vk

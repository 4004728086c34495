#pragma once

#include <functional>

#include "translator/ir/builder.h"
#include "translator/ir/loop_facts.h"

namespace clprintf2vk::ir {

/// Makes a loop end also when what `goes_on` emits is false: through its test if it has one, and
/// otherwise by a branch to `end`, which must have no phis. SortBlocks must follow.
void LeaveUnless(Builder& builder, const LoopFacts& facts, Block* end,
                 const std::function<Value()>& goes_on);

/// Sends each return of a function with no results to the new block `end`, and continues there.
void StartAtReturns(Builder& builder, Block* end);

}  // namespace clprintf2vk::ir

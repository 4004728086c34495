#pragma once

#include <functional>

#include "translator/ir/builder.h"

namespace clprintf2vk::ir {

/// Puts what `emit` makes, which may be several blocks, on an edge. SortBlocks must follow.
void EmitOnEdge(Builder& builder, Block* from, Block* to, const std::function<void()>& emit);

/// Sends each return of a function with no results to the new block `end`, and continues there.
void StartAtReturns(Builder& builder, Block* end);

}  // namespace clprintf2vk::ir

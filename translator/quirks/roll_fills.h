#pragma once

#include "translator/ir/module.h"

namespace clprintf2vk {

/// Turns each long run of stores that fills a private array with one value into a loop, unless it
/// lies in one. lavapipe makes a branch for each lane of each store, and its compile time grows
/// with the square of their number. Returns whether it made a loop.
///
/// Needs: PlaceMemory and Simplify.
bool RollFills(ir::Function& function);

}  // namespace clprintf2vk

#pragma once

#include <unordered_map>

#include "translator/ir/module.h"

namespace clprintf2vk::ir {

/// A hub is a block whose switch sends each work-item back to where it left off. The graph has an
/// edge from there to every such place, so all that is live across one detour seems live across
/// all.
struct Detours {
  struct Way {
    const Block* from = nullptr;
    const Block* hub = nullptr;
  };
  /// By the block that the hub then chooses.
  std::unordered_map<const Block*, Way> ways;
  /// The slots that are used on the way.
  uint32_t first_slot = 0;
  uint32_t end_slot = 0;
};

/// Merges slots that never hold a value at the same time, as a register allocator would. The hubs
/// then need phis for what is live across one detour, and not for all. Slots that could hold a
/// pointer stay apart, so that it remains known what each points to.
///
/// Needs: no phis, and values that cross a detour are in slots unless they dominate their uses.
void ReuseSlots(Function& function, const Detours& detours);

}  // namespace clprintf2vk::ir

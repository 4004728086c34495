#pragma once

#include <unordered_set>

#include "translator/spirv/editor.h"

namespace clprintf2vk {

/// Removes the instructions of a section that a predicate picks, asking about each in order.
void EraseIf(spirv::Words& section, auto&& is_erased) {
  spirv::Words kept;
  kept.reserve(section.size());
  for (const spirv::Instruction& instruction : spirv::SplitInstructions(section)) {
    if (is_erased(instruction)) continue;
    kept.insert(kept.end(), instruction.words().begin(), instruction.words().end());
  }
  section = std::move(kept);
}

/// Removes the instructions that define `ids`, a function's whole body with it, and their names,
/// decorations and places in entry points' interfaces. Other uses are the caller's to remove.
void EraseResults(spirv::Editor& module, std::unordered_set<spirv::Id> ids);

}  // namespace clprintf2vk

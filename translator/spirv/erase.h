#pragma once

#include <unordered_set>

#include "translator/spirv/editor.h"

namespace clprintf2vk {

/// Removes the instructions that define `ids`, a function's whole body with it, and their names,
/// decorations and places in entry points' interfaces. Other uses are the caller's to remove.
void EraseResults(spirv::Editor& module, std::unordered_set<spirv::Id> ids);

}  // namespace clprintf2vk

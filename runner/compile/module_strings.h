#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Edits to the OpString instructions of a module that a compiler has just made.

namespace clprintf2vk {

/// Adds strings after those that the module has. One that is too long to encode is left out.
void AddStrings(std::vector<uint32_t>& module, std::span<const std::string> strings);

void ReplaceStrings(std::vector<uint32_t>& module,
                    const std::function<std::string(std::string_view)>& replace);

}  // namespace clprintf2vk

#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Last touches to a module that a compiler has just made.

namespace clprintf2vk {

/// Adds strings after those that the module has. One that is too long to encode is left out.
void AddStrings(std::vector<uint32_t>& module, std::span<const std::string> strings);

void ReplaceStrings(std::vector<uint32_t>& module,
                    const std::function<std::string(std::string_view)>& replace);

/// Changes from Export to LinkOnceODR the linkage of each function whose name is `chosen`.
void ExportOnce(std::vector<uint32_t>& module, const std::function<bool(std::string_view)>& chosen);

/// A variable that has a descriptor.
struct BoundVariable {
  std::string name;  ///< Its own, or else its block's.
  uint32_t set = 0;
  uint32_t binding = 0;
  size_t binding_word = 0;  ///< Where the module holds `binding`.
};

/// In the module's order.
std::vector<BoundVariable> ListBoundVariables(std::span<const uint32_t> module);

/// Whether it may have a switch on 33 to 63 bits, whose cases llvm-spirv 15 cuts to 32 in silence.
bool MayHaveCutCases(std::span<const uint32_t> module);

/// Throws Error for a constant array that does not fit one instruction, which glslang writes
/// anyway.
void RequireShortConstants(std::span<const uint32_t> module);

}  // namespace clprintf2vk

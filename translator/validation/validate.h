#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

namespace clprintf2vk {

/// What SPIRV-Tools finds wrong with a Vulkan 1.2 module that may use scalar block layout.
///
/// SPIRV-Tools takes time and memory that grow with the square of a function's blocks and of a
/// module's entry points, so it sees a large module whole only if it has failed in pieces.
std::optional<std::string> FindVulkanViolation(std::span<const uint32_t> module);

namespace validation {

/// The two ways of checking, for the tests that compare them.
std::optional<std::string> FindViolationInWhole(std::span<const uint32_t> module);
/// True proves a module valid. False proves nothing.
bool IsValidInPieces(std::span<const uint32_t> module, size_t piece_words);

}  // namespace validation
}  // namespace clprintf2vk

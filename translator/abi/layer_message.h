#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

// Records cross the validation layer as messages of hexadecimal numbers after a fixed tag. That is
// the only kind of format that every version of the layer prints faithfully, and it means that no
// text of the kernel's can be mistaken for the layer's framing or ours.

namespace clprintf2vk::transport {

/// The most words that one message carries. It keeps the text under the 1024 bytes at which layers
/// before 1.4.309 garble it.
inline constexpr uint32_t kMaxMessageWords = 66;

/// What a message takes in the layer's buffer besides its operands, on any version: at most 11
/// words, rounded up so that positions stay even.
inline constexpr uint32_t kLayerOverheadWords = 12;

/// The layer's cost is per operand, so wide ones are cheaper, but they need shaderInt64.
enum class OperandWidth { kOneWord = 1, kTwoWords = 2 };

/// The DebugPrintf format for a message.
std::string MessageFormat(size_t operands, OperandWidth width);

/// Reads a message's words into `storage`, from the text that the layer gives its callback.
/// Returns no value if the text is not such a message.
std::optional<std::span<const uint32_t>> ParseMessage(
    std::string_view text, OperandWidth width, std::span<uint32_t, kMaxMessageWords> storage);

}  // namespace clprintf2vk::transport

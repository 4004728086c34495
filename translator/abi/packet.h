#pragma once

#include <cstdint>

#include "translator/abi/layer_message.h"

// A packet is one layer message of a stream (clprintf2vk/stream.h). It starts with two control
// words: its position, and `lane mask << kLaneMaskShift | words per lane`. Then come the words of
// the sender and of each lane `sender ^ i`, padded to pairs. The sender is the lowest lane in the
// mask, and the words of lanes outside the mask mean nothing.

namespace clprintf2vk::transport {

inline constexpr uint32_t kControlWords = 2;
inline constexpr uint32_t kLaneMaskShift = 16;
inline constexpr uint32_t kMaxPackedLanes = 16;
/// The most of one record that a packet carries.
inline constexpr uint32_t kMaxPacketWords = 32;

constexpr uint32_t Even(uint32_t words) { return words + words % 2; }

/// The words that a packet takes in the layer's buffer.
constexpr uint32_t PacketCost(uint32_t words, uint32_t lanes = 1) {
  return kLayerOverheadWords + kControlWords + lanes * Even(words);
}

}  // namespace clprintf2vk::transport

#pragma once

#include <cstdint>

// An origin is 32 bits that travel with an undefined value and say where it came from. That of a
// defined value is zero.
//
//   lane (1 bit) | position in Kernel::checked_places, from 1 (13 bits) | offset (18 bits)

namespace clprintf2vk::checks {

/// The offset is one in a variable, or the signed index of a lane.
inline constexpr unsigned kOriginOffsetBits = 18;
inline constexpr uint32_t kOriginOffsetMask = (1U << kOriginOffsetBits) - 1;
/// Also stands for any place that is numbered beyond it.
inline constexpr uint32_t kLastOriginPlace = (1U << 13) - 1;
/// The value may be an unset lane of a vector, and has only been moved so far.
inline constexpr uint32_t kOriginLane = 1U << 31;

/// `place` is an index into Kernel::checked_places.
constexpr uint32_t OriginAt(uint32_t place, bool is_lane = false) {
  const uint32_t position = place < kLastOriginPlace ? place + 1 : kLastOriginPlace;
  return position << kOriginOffsetBits | (is_lane ? kOriginLane : 0);
}

}  // namespace clprintf2vk::checks

#pragma once

#include <array>
#include <cstdint>

#include "runner/runtime/box.h"

// The geometry of copies. A sum or product that overflows stays at the largest number, which then
// fits no buffer.

namespace clprintf2vk::opencl {

/// Bytes along a row, then rows, then slices.
using Position = std::array<uint64_t, 3>;

struct Pitches {
  uint64_t row = 0;
  uint64_t slice = 0;

  bool operator==(const Pitches&) const = default;
};

/// A box, and where it lies in some memory.
struct Area {
  static Area Linear(uint64_t offset, uint64_t size) { return {{size}, {offset, size, size}}; }
  static Area At(const Position& origin, const Box& box, const Pitches& pitches);

  /// The offset that follows its last byte.
  uint64_t End() const;
  bool Overlaps(const Area& other) const;

  Box box;
  BoxPlace place;  ///< Its pitches are filled in.
};

/// The pitches that the host gave for `box`, in which 0 leaves no gap. Refuses with `status` those
/// that are too small.
Pitches CompletePitches(const Pitches& given, const Box& box, int32_t status);

}  // namespace clprintf2vk::opencl

#include "runner/opencl/area.h"

#include <limits>

#include "runner/opencl/status.h"

namespace clprintf2vk::opencl {
namespace {

uint64_t MultiplyAdd(uint64_t count, uint64_t pitch, uint64_t start) {
  uint64_t result = 0;
  const bool overflows = __builtin_mul_overflow(count, pitch, &result) ||
                         __builtin_add_overflow(result, start, &result);
  return overflows ? std::numeric_limits<uint64_t>::max() : result;
}

uint64_t OffsetOf(const Position& position, const BoxPlace& place) {
  const uint64_t slice = MultiplyAdd(position[2], place.slice_pitch, place.offset);
  return MultiplyAdd(position[0], 1, MultiplyAdd(position[1], place.row_pitch, slice));
}

}  // namespace

Area Area::At(const Position& origin, const Box& box, const Pitches& pitches) {
  return {box, {OffsetOf(origin, {0, pitches.row, pitches.slice}), pitches.row, pitches.slice}};
}

uint64_t Area::End() const {
  return OffsetOf({box.row_bytes, box.rows - 1, box.slices - 1}, place);
}

bool Area::Overlaps(const Area& other) const {
  if (End() <= other.place.offset || other.End() <= place.offset) return false;
  // The rows of each lie in order, so the one that ends first can be passed over.
  const auto start_of = [](const Area& area, uint64_t row) {
    return OffsetOf({0, row % area.box.rows, row / area.box.rows}, area.place);
  };
  for (uint64_t ours = 0, theirs = 0;
       ours < box.rows * box.slices && theirs < other.box.rows * other.box.slices;) {
    if (start_of(*this, ours) + box.row_bytes <= start_of(other, theirs)) {
      ++ours;
    } else if (start_of(other, theirs) + other.box.row_bytes <= start_of(*this, ours)) {
      ++theirs;
    } else {
      return true;
    }
  }
  return false;
}

Pitches CompletePitches(const Pitches& given, const Box& box, int32_t status) {
  const uint64_t row = given.row != 0 ? given.row : box.row_bytes;
  const uint64_t least_slice = MultiplyAdd(box.rows, row, 0);
  const uint64_t slice = given.slice != 0 ? given.slice : least_slice;
  Require(row >= box.row_bytes && slice >= least_slice, status);
  return {row, slice};
}

}  // namespace clprintf2vk::opencl

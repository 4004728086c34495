#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "runner/opencl/memory.h"

// The work of the commands that move bytes, for buffers, images and unified memory alike.

namespace clprintf2vk::opencl {

struct DeviceArea {
  DeviceArea(DeviceBuffer whole, const Area& part) : buffer(std::move(whole)), area(part) {}
  /// Refuses an area that lies outside the object.
  DeviceArea(std::shared_ptr<Memory> memory, const Area& part);

  DeviceBuffer buffer;
  Area area;
  std::shared_ptr<Memory> owner;  ///< Null for unified memory.
};

// Each refuses a null pointer, an access that the object's flags forbid, and areas that overlap.

Work Reading(const DeviceArea& from, void* to, const BoxPlace& to_place = {});
Work Writing(const void* from, const DeviceArea& to, const BoxPlace& from_place = {});
Work Copying(const DeviceArea& from, const DeviceArea& to);
/// The area is linear.
Work Filling(const DeviceArea& to, std::vector<std::byte> pattern);

/// A copy of the host's pattern. Refuses one of an odd size, or that does not suit the bytes to
/// fill.
std::vector<std::byte> PatternOf(const void* pattern, size_t pattern_size, uint64_t start,
                                 uint64_t size);

}  // namespace clprintf2vk::opencl

#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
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

/// No value for the host's ordinary memory. Refuses bytes that run past an allocation's end.
std::optional<DeviceArea> AreaAt(const CommandQueue& queue, const void* pointer, size_t size);

// Each refuses a null pointer, an access that the object's flags forbid, and areas that overlap.

Work Reading(const DeviceArea& from, void* to, const BoxPlace& to_place = {});
Work Writing(const void* from, const DeviceArea& to, const BoxPlace& from_place = {});
Work Copying(const DeviceArea& from, const DeviceArea& to);
/// The area is linear.
Work Filling(const DeviceArea& to, std::vector<std::byte> pattern);

// These take pointers into unified memory. A copy may also take the host's ordinary memory.
Work CopyingMemory(const CommandQueue& queue, void* to, const void* from, size_t size);
Work FillingMemory(const CommandQueue& queue, void* to, const void* pattern, size_t pattern_size,
                   size_t size);

/// Runs `action` when all earlier commands have ended.
Work OnHost(std::function<void()> action);

/// A copy of the host's pattern. Refuses one of an odd size, or that does not suit the bytes to
/// fill.
std::vector<std::byte> PatternOf(const void* pattern, size_t pattern_size, uint64_t start,
                                 uint64_t size);

}  // namespace clprintf2vk::opencl

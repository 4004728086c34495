#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "runner/runtime/box.h"
#include "runner/runtime/launch_queue.h"

// Fills and copies, each in its turn among a queue's launches. After the queue's breakdown they do
// nothing.

namespace clprintf2vk::runtime {

// Each throws Error if that is not so.
void RequireSameDevice(const vulkan::Context& queues, const vulkan::Context& other);
void RequireInside(const vulkan::Buffer& buffer, uint64_t offset, uint64_t size);

/// A box that lies inside a buffer of the queue's device.
struct Region {
  /// Throws Error if it does not.
  Region(const vulkan::Context& queues, SharedBuffer in, const BoxPlace& at, const Box& size);

  SharedBuffer buffer;
  BoxPlace place;
  Box box;
};

/// Repeats `pattern`, whose size must divide that of `to`, which has one row.
void Fill(LaunchQueue& queue, const Region& to, std::span<const std::byte> pattern);
/// The two have the same box. Throws Error if they overlap.
void Copy(LaunchQueue& queue, const Region& from, const Region& to);
/// Is done with `from` when it returns. Only a large write waits for the device.
void Write(LaunchQueue& queue, const std::byte* from, const BoxPlace& from_place, const Region& to);
/// Drains the queue.
void Read(LaunchQueue& queue, const Region& from, std::byte* to, const BoxPlace& to_place);

}  // namespace clprintf2vk::runtime

#pragma once

#include <cstddef>
#include <span>

#include "runner/vulkan/context.h"

namespace clprintf2vk::vulkan {

/// A buffer with its own memory and a device address. The context must outlive it.
class Buffer {
 public:
  enum class Placement {
    kDevice,  ///< Fastest for the device. The host reaches it by copying.
    kHost,    ///< Mapped, and quick for the host to read.
  };

  Buffer(Context& context, uint64_t size, Placement placement);
  /// Uses whole pages of the host's in place. Needs VK_EXT_external_memory_host.
  Buffer(Context& context, std::span<std::byte> pages);

  VkBuffer get() const { return buffer_.get(); }
  uint64_t address() const { return address_; }
  /// Empty for Placement::kDevice.
  std::span<std::byte> mapped() const { return mapped_; }

  void Write(std::span<const std::byte> bytes, uint64_t offset = 0);
  /// Does nothing if `bytes` is the buffer's own memory.
  void Read(std::span<std::byte> bytes);
  void Clear();

 private:
  void CreateHandle(uint64_t size, const void* next);
  void Allocate(uint64_t size, uint32_t type, const void* next);

  Context* context_;
  OwnedMemory memory_;
  OwnedBuffer buffer_;
  uint64_t address_ = 0;
  std::span<std::byte> mapped_;
};

}  // namespace clprintf2vk::vulkan

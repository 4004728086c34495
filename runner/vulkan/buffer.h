#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "runner/platform/host_memory.h"
#include "runner/vulkan/context.h"

namespace clprintf2vk::vulkan {

/// A buffer with its own memory and a device address. On a device that shares the host's memory it
/// is always mapped and starts as zeros, whatever its placement.
class Buffer : public std::enable_shared_from_this<Buffer> {
 public:
  enum class Placement {
    kDevice,   ///< Fastest for the device. The host reaches it by copying.
    kHost,     ///< Mapped, and quick for the host to read.
    kBetween,  ///< Mapped, and quick for the device. The host should read little of it.
  };

  Buffer(std::shared_ptr<Context> context, uint64_t size, Placement placement);
  /// Uses the pages in place. Throws Error if the device cannot.
  Buffer(std::shared_ptr<Context> context, std::shared_ptr<HostMemory> pages);
  /// Likewise for whole pages that the caller keeps.
  Buffer(std::shared_ptr<Context> context, std::span<std::byte> pages);
  /// Some of another's bytes.
  Buffer(const std::shared_ptr<Buffer>& other, uint64_t offset, uint64_t size);

  Context& context() const { return *context_; }
  /// The buffer that owns the memory, if this is only a part.
  const std::shared_ptr<Buffer>& whole() const { return whole_; }
  VkBuffer get() const { return whole_ ? whole_->get() : buffer_.get(); }
  /// Where it starts in get().
  uint64_t offset() const { return offset_; }
  /// Null unless it lies in the host's own pages.
  const HostMemory* pages() const { return pages_.get(); }
  uint64_t size() const { return size_; }
  uint64_t address() const { return address_; }
  /// Empty if it is not mapped.
  std::span<std::byte> mapped() const { return mapped_; }
  /// The address that a host program knows it by.
  uint64_t host_address() const {
    if (stand_in_) return reinterpret_cast<uintptr_t>(stand_in_->pages().data());
    return mapped_.data() != nullptr ? reinterpret_cast<uintptr_t>(mapped_.data()) : address_;
  }

  /// Moves host_address to pages that the host cannot touch, as on a GPU. Only a checked kernel can
  /// then follow it. Call it before anything learns the address.
  void HideFromHost();

  // These three return when they are done. No submitted work may be using the same bytes.
  void Write(std::span<const std::byte> bytes, uint64_t offset = 0);
  void Read(std::span<std::byte> bytes, uint64_t offset = 0);
  /// Makes the whole words that hold these bytes zero.
  void Clear(uint64_t offset, uint64_t size);

 private:
  void Import(std::shared_ptr<HostMemory> memory);
  void Import(std::span<std::byte> pages);
  void CreateHandle(uint64_t size, const void* next);
  void Allocate(uint64_t size, uint32_t type, const void* next);

  std::shared_ptr<Context> context_;
  std::shared_ptr<HostMemory> pages_;
  std::shared_ptr<HostMemory> stand_in_;
  std::shared_ptr<Buffer> whole_;
  OwnedMemory memory_;
  OwnedBuffer buffer_;
  uint64_t offset_ = 0;
  uint64_t size_;
  uint64_t address_ = 0;
  std::span<std::byte> mapped_;
};

/// A buffer of zeros.
std::shared_ptr<Buffer> NewClearedBuffer(std::shared_ptr<Context> context, uint64_t size,
                                         Buffer::Placement placement);

}  // namespace clprintf2vk::vulkan

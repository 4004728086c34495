#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>

#include "runner/vulkan/buffer.h"

namespace clprintf2vk::runtime {

/// Part of a buffer.
struct Slice {
  std::shared_ptr<vulkan::Buffer> buffer;
  uint64_t offset = 0;
  uint64_t size = 0;

  uint64_t address() const { return buffer->address() + offset; }
  std::span<std::byte> bytes() const { return buffer->mapped().subspan(offset, size); }
};

/// Hands out slices of one buffer, which starts as zeros, until they are all given back.
class Arena {
 public:
  /// A slice starts at a multiple of this, which suits any descriptor.
  static constexpr uint64_t kAlignment = 256;

  /// Makes a buffer of zeros, or returns null to leave that to the arena.
  using Source = std::function<std::shared_ptr<vulkan::Buffer>(uint64_t size)>;

  Arena(std::shared_ptr<vulkan::Context> context, vulkan::Buffer::Placement placement,
        uint64_t least_size, Source source = {})
      : context_(std::move(context)),
        placement_(placement),
        least_size_(least_size),
        source_(std::move(source)) {}

  /// An arena with nothing handed out always has room, since it can grow.
  bool HasRoom(uint64_t size) const { return used_ == 0 || used_ + size <= buffer_->size(); }

  /// Needs HasRoom.
  Slice Take(uint64_t size) {
    if (!buffer_ || size > buffer_->size()) {
      buffer_.reset();
      if (source_) buffer_ = source_(std::max(size, least_size_));
      if (!buffer_) buffer_ = NewClearedBuffer(context_, std::max(size, least_size_), placement_);
    }
    Slice slice{buffer_, used_, size};
    used_ += (size + kAlignment - 1) / kAlignment * kAlignment;
    return slice;
  }

  void GiveAllBack() { used_ = 0; }
  /// Later slices come from a new buffer, which is cheaper than clearing much of this one.
  void Abandon() {
    buffer_.reset();
    used_ = 0;
  }

 private:
  std::shared_ptr<vulkan::Context> context_;
  vulkan::Buffer::Placement placement_;
  uint64_t least_size_;
  Source source_;
  std::shared_ptr<vulkan::Buffer> buffer_;
  uint64_t used_ = 0;
};

}  // namespace clprintf2vk::runtime

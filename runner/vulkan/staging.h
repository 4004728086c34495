#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <span>

#include "runner/vulkan/buffer.h"
#include "runner/vulkan/submission.h"

namespace clprintf2vk::vulkan {

/// Copies between the host and memory that it cannot map, in chunks. Several threads take them in
/// turn, since one alone copies at a fraction of the bus's speed. Each call returns when it is
/// done. Any thread may use it.
class Staging {
 public:
  explicit Staging(Context& context) : context_(context) {}

  void Write(std::span<const std::byte> bytes, VkBuffer to, uint64_t offset);
  void Read(VkBuffer from, uint64_t offset, std::span<std::byte> bytes);

 private:
  struct Lane {
    explicit Lane(Context& context);
    void Copy(VkBuffer from, VkBuffer to, const VkBufferCopy& copy);

    Buffer buffer;
    Submission submission;
  };

  void ForEachChunk(size_t bytes,
                    const std::function<void(Lane&, size_t start, size_t size)>& copy);

  Context& context_;
  std::mutex mutex_;
  std::deque<Lane> lanes_;
};

}  // namespace clprintf2vk::vulkan

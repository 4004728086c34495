#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "runner/vulkan/buffer.h"

namespace clprintf2vk::runtime {

/// The numbers by which a checked module knows buffers (clprintf2vk/pointer.h). A buffer keeps its
/// number while it lives, and the number then rests, so that a stale pointer reaches nothing.
class ObjectNumbers {
 public:
  /// Gives each of `buffers` a number if it has none. Returns every buffer that has one, in the
  /// order of the numbers, with null for a number that is not in use.
  std::vector<std::shared_ptr<vulkan::Buffer>> Assign(
      std::span<const std::shared_ptr<vulkan::Buffer>> buffers);

 private:
  std::vector<std::optional<std::weak_ptr<vulkan::Buffer>>> owners_;
  std::deque<size_t> resting_;  ///< The numbers with no owner, longest unused first.
};

}  // namespace clprintf2vk::runtime

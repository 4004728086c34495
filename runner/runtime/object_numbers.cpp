#include "runner/runtime/object_numbers.h"

#include <algorithm>

namespace clprintf2vk::runtime {
namespace {

/// Each adds a row to every launch's table.
constexpr size_t kRestingNumbers = 256;

}  // namespace

std::vector<std::shared_ptr<vulkan::Buffer>> ObjectNumbers::Assign(
    std::span<const std::shared_ptr<vulkan::Buffer>> buffers) {
  // The list holds the memory and not the caller's handles. Otherwise each launch would keep the
  // buffers of those before it in the next one's list, and none would ever be freed.
  std::vector<std::shared_ptr<vulkan::Buffer>> objects(owners_.size());
  for (size_t number = 0; number < owners_.size(); ++number) {
    auto& owner = owners_[number];
    if (!owner) continue;
    if (const auto handle = owner->lock()) {
      objects[number] = handle->shared_from_this();
    } else {
      owner.reset();
      resting_.push_back(number);
    }
  }
  for (const auto& buffer : buffers) {
    if (std::ranges::find(objects, buffer) != objects.end()) continue;
    size_t number = owners_.size();
    if (resting_.size() > kRestingNumbers) {
      number = resting_.front();
      resting_.pop_front();
    } else {
      owners_.emplace_back();
      objects.emplace_back();
    }
    owners_[number] = buffer;
    objects[number] = buffer->shared_from_this();
  }
  return objects;
}

}  // namespace clprintf2vk::runtime

#include "runner/vulkan/address_book.h"

#include <iterator>

#include "runner/vulkan/buffer.h"

namespace clprintf2vk::vulkan {

void AddressBook::Add(const std::shared_ptr<Buffer>& buffer) {
  const std::lock_guard lock(mutex_);
  if (buffers_.size() > 2 * live_when_counted_) ForgetFreed();
  buffers_[buffer->host_address()] = buffer;
}

std::shared_ptr<Buffer> AddressBook::Find(uint64_t address) {
  const std::lock_guard lock(mutex_);
  const auto after = buffers_.upper_bound(address);
  while (after != buffers_.begin()) {
    const auto entry = std::prev(after);
    if (const std::shared_ptr<Buffer> buffer = entry->second.lock())
      return address - entry->first <= buffer->size() ? buffer : nullptr;
    buffers_.erase(entry);
  }
  return nullptr;
}

std::vector<std::shared_ptr<Buffer>> AddressBook::List() {
  const std::lock_guard lock(mutex_);
  ForgetFreed();
  std::vector<std::shared_ptr<Buffer>> live;
  for (const auto& [address, entry] : buffers_) {
    if (std::shared_ptr<Buffer> buffer = entry.lock()) live.push_back(std::move(buffer));
  }
  return live;
}

void AddressBook::ForgetFreed() {
  std::erase_if(buffers_, [](const auto& entry) { return entry.second.expired(); });
  live_when_counted_ = buffers_.size();
}

}  // namespace clprintf2vk::vulkan

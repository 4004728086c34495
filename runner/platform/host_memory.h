#pragma once

#include <cstddef>
#include <span>

namespace clprintf2vk {

/// Zeroed pages that cost nothing until they are touched. Inaccessible ones lie on both sides, so
/// that on a CPU device a kernel that runs off a buffer faults instead of damaging its neighbours.
class HostMemory {
 public:
  /// With `shared`, a child process's writes reach its parent.
  HostMemory(size_t size, bool shared);
  HostMemory(HostMemory&& other) noexcept;
  HostMemory& operator=(HostMemory&&) = delete;
  ~HostMemory();

  std::span<std::byte> bytes() const { return pages_.first(size_); }
  /// At least one whole page.
  std::span<std::byte> pages() const { return pages_; }

  template <typename T>
  std::span<T> As() const {
    return {reinterpret_cast<T*>(pages_.data()), size_ / sizeof(T)};
  }

 private:
  std::span<std::byte> pages_;
  size_t size_;
};

}  // namespace clprintf2vk

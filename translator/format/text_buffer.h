#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string_view>

namespace clprintf2vk {

/// Growing text that is written through a plain pointer: Reserve, write, Commit.
class TextBuffer {
 public:
  /// Writers may store this far past what they reserved, so that they can copy whole words.
  static constexpr size_t kSlack = 32;

  char* Reserve(size_t bytes) {
    if (capacity_ - size_ < bytes + kSlack) [[unlikely]] {
      Grow(bytes + kSlack);
    }
    return data_.get() + size_;
  }
  void Commit(const char* end) { size_ = static_cast<size_t>(end - data_.get()); }
  void Append(std::string_view text) {
    Commit(std::copy(text.begin(), text.end(), Reserve(text.size())));
  }

  void Clear() { size_ = 0; }
  size_t size() const { return size_; }
  std::string_view view() const { return {data_.get(), size_}; }

 private:
  [[gnu::noinline]] void Grow(size_t bytes) {
    capacity_ = std::max(2 * capacity_, size_ + bytes);
    auto larger = std::make_unique_for_overwrite<char[]>(capacity_);
    std::copy_n(data_.get(), size_, larger.get());
    data_ = std::move(larger);
  }

  std::unique_ptr<char[]> data_;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

}  // namespace clprintf2vk

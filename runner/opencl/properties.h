#pragma once

#include <algorithm>
#include <initializer_list>
#include <optional>
#include <vector>

#include "runner/opencl/status.h"

namespace clprintf2vk::opencl {

/// A list of names and values that ends with a zero, as the host gave it.
template <typename T>
class Properties {
 public:
  Properties() = default;

  /// `list` may be null. Refuses with `status` a name that is not `known`, or comes twice.
  Properties(const T* list, std::initializer_list<T> known, cl_int status) {
    if (list == nullptr) return;
    for (; list[0] != 0; list += 2) {
      Require(std::ranges::count(known, list[0]) != 0 && !Find(list[0]), status);
      words_.insert(words_.end(), {list[0], list[1]});
    }
    words_.push_back(0);
  }

  std::optional<T> Find(T name) const {
    for (size_t i = 0; i + 1 < words_.size(); i += 2) {
      if (words_[i] == name) return words_[i + 1];
    }
    return std::nullopt;
  }

  const std::vector<T>& words() const { return words_; }

 private:
  std::vector<T> words_;
};

}  // namespace clprintf2vk::opencl

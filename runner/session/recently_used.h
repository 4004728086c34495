#pragma once

#include <algorithm>
#include <list>
#include <utility>

namespace clprintf2vk::session {

/// The values for the latest few keys.
template <typename Key, typename Value>
class RecentlyUsed {
 public:
  /// The value for `key`, from `make` if it is not kept.
  Value& Get(const Key& key, const auto& make) {
    const auto found = std::ranges::find(entries_, key, &std::pair<Key, Value>::first);
    if (found == entries_.end()) {
      entries_.emplace_front(key, make());
      if (entries_.size() > kKept) entries_.pop_back();
    } else {
      entries_.splice(entries_.begin(), entries_, found);
    }
    return entries_.front().second;
  }

 private:
  static constexpr size_t kKept = 16;

  std::list<std::pair<Key, Value>> entries_;
};

}  // namespace clprintf2vk::session

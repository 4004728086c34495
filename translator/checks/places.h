#pragma once

#include <map>
#include <string>
#include <tuple>

#include "translator/ir/module.h"

namespace clprintf2vk::checks {

/// Lists a kernel's checked places, each once.
class Places {
 public:
  explicit Places(Kernel& kernel) : listed_(kernel.checked_places) {}

  /// Its index in Kernel::checked_places.
  uint32_t Number(const CheckedPlace& place) {
    const auto [entry, is_new] = numbers_.try_emplace(
        {place.kind, place.location.file, place.location.line, place.size, place.align, place.name},
        listed_.size());
    if (is_new) listed_.push_back(place);
    return entry->second;
  }

 private:
  using Key =
      std::tuple<CheckedPlace::Kind, std::string, uint32_t, uint32_t, uint32_t, std::string>;

  std::vector<CheckedPlace>& listed_;
  std::map<Key, uint32_t> numbers_;
};

}  // namespace clprintf2vk::checks

#pragma once

#include <cstdint>
#include <map>
#include <vector>

namespace clprintf2vk::ir {

/// Packs things that are in use at different times into as few places as it readily can.
class Places {
 public:
  /// From `begin` up to `end`, in any measure of position in the code.
  struct Span {
    uint32_t begin = 0;
    uint32_t end = 0;
  };

  /// Returns the owner of the first place that is free in all of `spans`, and takes it for those.
  /// If there is none, `owner` gets a new place. The spans must not overlap one another.
  uint32_t Take(uint32_t owner, const std::vector<Span>& spans);

 private:
  struct Place {
    uint32_t owner = 0;
    std::map<uint32_t, uint32_t> begin_by_end;
  };
  std::vector<Place> places_;
};

}  // namespace clprintf2vk::ir

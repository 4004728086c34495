#include "translator/ir/places.h"

#include <algorithm>
#include <cstddef>

namespace clprintf2vk::ir {
namespace {

/// Only the latest are tried, which keeps packing linear.
constexpr size_t kMostTried = 1024;

}  // namespace

uint32_t Places::Take(uint32_t owner, const std::vector<Span>& spans) {
  const auto is_free = [&](const Place& place) {
    return std::ranges::all_of(spans, [&](const Span& span) {
      const auto next = place.begin_by_end.upper_bound(span.begin);
      return next == place.begin_by_end.end() || next->second >= span.end;
    });
  };
  const auto tried = static_cast<ptrdiff_t>(std::min(places_.size(), kMostTried));
  const auto found = std::find_if(places_.end() - tried, places_.end(), is_free);
  Place& place = found != places_.end() ? *found : places_.emplace_back(Place{owner, {}});
  for (const Span& span : spans) place.begin_by_end[span.end] = span.begin;
  return place.owner;
}

}  // namespace clprintf2vk::ir

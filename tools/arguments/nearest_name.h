#pragma once

#include <span>
#include <string>
#include <string_view>

namespace clprintf2vk {

/// A note for the end of a message, which offers the names that `typed` may be a slip for. Empty if
/// none is near.
std::string SuggestNames(std::string_view typed, std::span<const std::string> names);

}  // namespace clprintf2vk

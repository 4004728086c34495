#pragma once

#include <algorithm>
#include <string_view>

namespace clprintf2vk {

/// Removes the first line from `text`, and returns it without its newline.
inline std::string_view TakeLine(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

}  // namespace clprintf2vk

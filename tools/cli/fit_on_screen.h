#pragma once

#include <string>
#include <string_view>

namespace clprintf2vk::cli {

/// A message of at most 24 lines and 80 x 24 bytes. It keeps its start, and says wherever
/// something is left out, and how much.
std::string FitOnScreen(std::string_view message);

}  // namespace clprintf2vk::cli

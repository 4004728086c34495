#pragma once

#include <string>
#include <string_view>

namespace clprintf2vk::cli {

/// Quoted if need be, so that a shell reads it as one word of plain text.
std::string ShellWord(std::string_view word);

}  // namespace clprintf2vk::cli

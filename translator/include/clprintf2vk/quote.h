#pragma once

#include <string>
#include <string_view>

// Text from the user, made fit for a message: on one line, cut if it is long, and with escapes for
// control characters and for bytes that are not UTF-8.

namespace clprintf2vk {

/// In single quotes, and otherwise as it was typed.
std::string Quoted(std::string_view text);
/// As a C string literal, for a string that was one in the source.
std::string QuotedAsLiteral(std::string_view text);

}  // namespace clprintf2vk

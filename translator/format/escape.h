#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "translator/format/text_buffer.h"

namespace clprintf2vk {

/// The length of the well-formed UTF-8 character that begins `text`, or 0 if there is none.
size_t Utf8Length(std::string_view text);

/// `text` as a C string literal on one line, shortened if it is long.
std::string QuoteForMessage(std::string_view text);

/// Appends the inside of a JSON string. Bytes that are not UTF-8 become U+FFFD, and the result
/// says whether the text was free of them.
bool AppendJsonEscaped(std::string_view text, TextBuffer& out);

}  // namespace clprintf2vk

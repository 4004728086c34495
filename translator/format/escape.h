#pragma once

#include <string_view>

#include "translator/base/characters.h"
#include "translator/format/text_buffer.h"

namespace clprintf2vk {

/// Appends the inside of a JSON string. Bytes that are not UTF-8 become U+FFFD, and the result
/// says whether the text was free of them.
bool AppendJsonEscaped(std::string_view text, TextBuffer& out);

}  // namespace clprintf2vk

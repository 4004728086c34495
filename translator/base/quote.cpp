#include "clprintf2vk/quote.h"

#include <fmt/core.h>

#include <algorithm>

#include "translator/base/characters.h"

namespace clprintf2vk {
namespace {

constexpr size_t kMaxQuotedBytes = 60;
constexpr size_t kMaxLiteralBytes = 199;

/// Takes characters from `text` until it is empty or their escaped form has `max_bytes`.
std::string TakeEscaped(std::string_view& text, size_t max_bytes, bool is_literal) {
  std::string escaped;
  while (!text.empty() && escaped.size() < max_bytes) {
    const auto byte = static_cast<uint8_t>(text[0]);
    const size_t length = Utf8Length(text);
    if (const char letter = ShortEscape(text[0]); letter != 0 && is_literal) {
      escaped += {'\\', letter};
    } else if (length == 0 || byte < ' ' || byte == 0x7F) {
      escaped += fmt::format("\\x{:02x}", byte);
    } else {
      escaped += text.substr(0, length);
    }
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return escaped;
}

}  // namespace

std::string Quoted(std::string_view text) {
  const std::string shown = TakeEscaped(text, kMaxQuotedBytes, false);
  return fmt::format("'{}{}'", shown, text.empty() ? "" : "...");
}

std::string QuotedAsLiteral(std::string_view text) {
  const std::string shown = TakeEscaped(text, kMaxLiteralBytes, true);
  return fmt::format("\"{}\"{}", shown, text.empty() ? "" : "...");
}

}  // namespace clprintf2vk

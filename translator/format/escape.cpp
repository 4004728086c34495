#include "translator/format/escape.h"

#include <fmt/core.h>

#include <bit>
#include <cstdint>
#include <cstring>

#include "translator/format/digits.h"

namespace clprintf2vk {
namespace {

constexpr size_t kMaxQuotedBytes = 200;

/// The letter after the backslash, for the escapes that C and JSON share, or 0.
char ShortEscape(char c) {
  switch (c) {
    case '\n': return 'n';
    case '\t': return 't';
    case '\r': return 'r';
    case '"':
    case '\\': return c;
    default: return 0;
  }
}

/// How many of eight bytes, from the first, are ASCII that JSON takes as it is.
size_t CountPlainBytes(uint64_t bytes) {
  constexpr uint64_t kOnes = 0x0101010101010101;
  // A subtraction sets a byte's top bit if it borrows. Only bytes after the first such are spoilt.
  const uint64_t special = bytes | (bytes - kOnes * ' ') | ((bytes ^ kOnes * '"') - kOnes) |
                           ((bytes ^ kOnes * '\\') - kOnes);
  return static_cast<size_t>(std::countr_zero(special & kOnes * 0x80)) / 8;
}

}  // namespace

size_t Utf8Length(std::string_view text) {
  if (text.empty()) return 0;
  const auto lead = static_cast<uint8_t>(text[0]);
  const auto length = static_cast<size_t>(std::countl_one(lead));
  if (length == 0) return 1;
  if (length == 1 || length > 4 || length > text.size()) return 0;
  uint32_t code = lead & (0x7FU >> length);
  for (const char c : text.substr(1, length - 1)) {
    if ((c & 0xC0) != 0x80) return 0;
    code = code << 6 | (c & 0x3F);
  }
  constexpr uint32_t kSmallest[] = {0, 0, 0x80, 0x800, 0x10000};
  const bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
  return code < kSmallest[length] || code > 0x10FFFF || is_surrogate ? 0 : length;
}

std::string QuoteForMessage(std::string_view text) {
  std::string quoted = "\"";
  while (!text.empty() && quoted.size() < kMaxQuotedBytes) {
    const auto byte = static_cast<uint8_t>(text[0]);
    const size_t length = Utf8Length(text);
    if (const char letter = ShortEscape(text[0])) {
      quoted += {'\\', letter};
    } else if (length == 0 || byte < ' ' || byte == 0x7F) {
      quoted += fmt::format("\\x{:02x}", byte);
    } else {
      quoted += text.substr(0, length);
    }
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return quoted + (text.empty() ? "\"" : "\"...");
}

bool AppendJsonEscaped(std::string_view text, TextBuffer& out) {
  constexpr std::string_view kReplacement = "\\ufffd";
  char* end = out.Reserve(text.size() * kReplacement.size());
  bool is_utf8 = true;
  while (!text.empty()) {
    if (uint64_t bytes = 0; text.size() >= sizeof bytes) {
      std::memcpy(&bytes, text.data(), sizeof bytes);
      std::memcpy(end, &bytes, sizeof bytes);
      const size_t plain = CountPlainBytes(bytes);
      if (plain == sizeof bytes) {
        end += sizeof bytes;
        text.remove_prefix(sizeof bytes);
        continue;
      }
      end += plain;
      text.remove_prefix(plain);
    }
    const auto byte = static_cast<uint8_t>(text[0]);
    size_t length = 1;
    if (const char letter = ShortEscape(text[0])) {
      *end++ = '\\';
      *end++ = letter;
    } else if (byte < ' ') {
      end = WriteHexByte(std::copy_n("\\u00", 4, end), byte);
    } else if (byte < 0x80) {
      *end++ = text[0];
    } else if (const size_t character = Utf8Length(text)) {
      length = character;
      end = std::copy_n(text.begin(), length, end);
    } else {
      is_utf8 = false;
      end = std::copy(kReplacement.begin(), kReplacement.end(), end);
    }
    text.remove_prefix(length);
  }
  out.Commit(end);
  return is_utf8;
}

}  // namespace clprintf2vk

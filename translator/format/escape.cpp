#include "translator/format/escape.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>

#include "translator/format/digits.h"

namespace clprintf2vk {
namespace {

/// How many of eight bytes, from the first, are ASCII that JSON takes as it is.
size_t CountPlainBytes(uint64_t bytes) {
  constexpr uint64_t kOnes = 0x0101010101010101;
  // A subtraction sets a byte's top bit if it borrows. Only bytes after the first such are spoilt.
  const uint64_t special = bytes | (bytes - kOnes * ' ') | ((bytes ^ kOnes * '"') - kOnes) |
                           ((bytes ^ kOnes * '\\') - kOnes);
  return static_cast<size_t>(std::countr_zero(special & kOnes * 0x80)) / 8;
}

}  // namespace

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

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "translator/format/format.h"
#include "translator/format/text_buffer.h"

// One value's text, byte for byte as glibc's printf gives it. No spelling may exceed the limit.

namespace clprintf2vk {

/// The most that a number takes apart from its width and precision: DBL_MAX has 309 digits.
inline constexpr size_t kMaxNumberBytes = 320;

/// The room that SpellNumber needs.
inline size_t MaxBytes(const Spelling& spelling) {
  return kMaxNumberBytes + static_cast<size_t>(spelling.width + std::max(spelling.precision, 0));
}

/// Writes the low `bits` of `value` as an integer, float, character or pointer, and returns the
/// end.
char* SpellNumber(char* out, ValueClass value_class, const Spelling& spelling, uint64_t value,
                  uint32_t bits);

/// Appends a `%s`. No value stands for a null pointer.
void SpellString(TextBuffer& out, const Spelling& spelling, std::optional<std::string_view> text);

}  // namespace clprintf2vk

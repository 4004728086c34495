#include "translator/format/spell.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "clprintf2vk/float_bits.h"
#include "translator/format/call_plan.h"
#include "translator/format/digits.h"
#include "translator/format/spell_float.h"

namespace clprintf2vk {
namespace {

char* Write(char* out, std::string_view text) { return std::copy(text.begin(), text.end(), out); }

/// Opens a gap of `count` bytes of `fill` at `position`, in text that ends at `end`.
char* Insert(char* position, char* end, ptrdiff_t count, char fill) {
  if (count <= 0) return end;
  // A short field is moved as one block, which saves two library calls.
  constexpr ptrdiff_t kBlock = TextBuffer::kSlack / 2;
  if (count <= kBlock && end - position <= kBlock) {
    char block[kBlock];
    std::memcpy(block, position, kBlock);
    std::memset(position, fill, kBlock);
    std::memcpy(position + count, block, kBlock);
  } else {
    std::memmove(position + count, position, end - position);
    std::memset(position, fill, count);
  }
  return end + count;
}

/// Brings a field up to its width. Zeros may pad it only if `zeros_at` is not null.
char* Pad(char* begin, char* end, const Spelling& spelling, char* zeros_at = nullptr) {
  const ptrdiff_t missing = spelling.width - (end - begin);
  if (missing <= 0) return end;
  if (spelling.left) return std::fill_n(end, missing, ' ');
  if (spelling.zero && zeros_at != nullptr) return Insert(zeros_at, end, missing, '0');
  return Insert(begin, end, missing, ' ');
}

char* WriteSign(char* out, const Spelling& spelling, bool negative) {
  *out = negative ? '-' : spelling.plus ? '+' : ' ';
  return out + (negative | spelling.plus | spelling.space);
}

template <int kDigitBits>
char* WritePowerOfTwoDigits(char* out, uint64_t value, const char* digits = kHexDigits) {
  char* end = out + (std::bit_width(value | 1) + kDigitBits - 1) / kDigitBits;
  for (char* digit = end; digit != out; value >>= kDigitBits) {
    *--digit = digits[value % (1U << kDigitBits)];
  }
  return end;
}

char* SpellInteger(char* out, const Spelling& spelling, uint64_t value) {
  const char letter = spelling.letter;
  const bool is_hex = letter == 'x' || letter == 'X' || letter == 'p';
  const bool negative = spelling.IsSigned() && static_cast<int64_t>(value) < 0;
  if (negative) value = 0 - value;

  char* digits = spelling.IsSigned() || letter == 'p' ? WriteSign(out, spelling, negative) : out;
  if (is_hex && value != 0 && (spelling.alternate || letter == 'p')) {
    digits = Write(digits, letter == 'X' ? "0X" : "0x");
  }
  char* end = value == 0 && spelling.precision == 0 ? digits
              : letter == 'X' ? WritePowerOfTwoDigits<4>(digits, value, "0123456789ABCDEF")
              : is_hex        ? WritePowerOfTwoDigits<4>(digits, value)
              : letter == 'o' ? WritePowerOfTwoDigits<3>(digits, value)
                              : WriteDecimal(digits, value);
  end = Insert(digits, end, spelling.precision - (end - digits), '0');
  if (letter == 'o' && spelling.alternate && (end == digits || *digits != '0')) {
    end = Insert(digits, end, 1, '0');
  }
  return Pad(out, end, spelling, spelling.precision < 0 ? digits : nullptr);
}

char* SpellFloat(char* out, const Spelling& spelling, double value) {
  char* digits = WriteSign(out, spelling, std::signbit(value));
  char* end = nullptr;
  if (std::isfinite(value)) {
    if (spelling.LowerCaseLetter() == 'a') digits = Write(digits, "0x");
    end = SpellMagnitude(digits, spelling, std::fabs(value));
  } else {
    end = Write(digits, std::isnan(value) ? "nan" : "inf");
    digits = nullptr;
  }
  if (spelling.IsUpperCase()) {
    std::transform(out, end, out, [](char c) { return c >= 'a' ? static_cast<char>(c - 32) : c; });
  }
  return Pad(out, end, spelling, digits);
}

}  // namespace

char* SpellNumber(char* out, ValueClass value_class, const Spelling& spelling, uint64_t value,
                  uint32_t bits) {
  if (value_class == ValueClass::kFloat) return SpellFloat(out, spelling, FloatValue(value, bits));
  value = ExtendInteger(value, bits, spelling.IsSigned());
  if (value_class == ValueClass::kCharacter) {
    *out = static_cast<char>(value);
    return Pad(out, out + 1, spelling);
  }
  if (value_class == ValueClass::kPointer && value == 0) {
    return Pad(out, Write(out, "(nil)"), spelling);
  }
  return SpellInteger(out, spelling, value);
}

void SpellString(TextBuffer& out, const Spelling& spelling, std::optional<std::string_view> text) {
  constexpr std::string_view kNull = "(null)";
  const size_t limit = spelling.precision < 0 ? std::string_view::npos : spelling.precision;
  // glibc prints all of "(null)" or none of it.
  const std::string_view shown = text ? text->substr(0, limit) : limit < kNull.size() ? "" : kNull;
  char* begin = out.Reserve(shown.size() + spelling.width);
  out.Commit(Pad(begin, Write(begin, shown), spelling));
}

}  // namespace clprintf2vk

#include "translator/readable/show_value.h"

#include <fmt/core.h>

#include "translator/abi/record.h"
#include "translator/readable/show_double.h"
#include "translator/readable/show_integer.h"
#include "translator/readable/value_text.h"

namespace clprintf2vk {
namespace {

using spirv::CodeValue;

/// Needs no Float16.
CodeValue WidenHalf(CodeValue half) {
  constexpr uint32_t kBiasDifference = 127 - 15;
  const CodeValue magnitude = half & 0x7FFF;
  const CodeValue shifted = magnitude << 13;
  const CodeValue subnormal = half.code->ToFloatBits(magnitude, 0x1p-24F);
  const CodeValue normal = shifted + (kBiasDifference << 23);
  const CodeValue special = shifted | 0x7F800000;
  CodeValue result = (magnitude < 0x7C00).Select(normal, special);
  result = (magnitude < 0x400).Select(subnormal, result);
  return (half & 0x8000) << 16 | result;
}

/// A number of at most 32 bits, as the layer takes it.
CodeValue Promote(const ValueFormat& format, CodeValue word) {
  if (format.value_class == ValueClass::kFloat) return format.bits == 16 ? WidenHalf(word) : word;
  return word.Extend(format.bits, format.spelling.IsSigned());
}

CodeValue HighWord(const ValueFormat& format, const CodeWords& words) {
  if (format.bits <= 32) return words[0].Like(0);
  return words[1].Extend(format.bits - 32, format.spelling.IsSigned());
}

Spelling WithoutZeroFlag(Spelling spelling) {
  spelling.zero = false;
  return spelling;
}

LayerText ShowCharacter(const Spelling& spelling, CodeValue word) {
  const CodeValue byte = word & 0xFF;
  ValueText text;
  text.AddCharacter(byte);
  text.AddIf(byte.Equals(0), "\\0");
  return text.Pad(WithoutZeroFlag(spelling));
}

LayerText ShowCopiedString(const Spelling& spelling, const CodeWords& words) {
  constexpr std::string_view kNull = "(null)";
  const uint32_t limit = spelling.precision < 0 ? kMaxCopiedBytes : spelling.precision;
  const uint32_t shown = std::min(limit, kPreviewBytes);
  // A null pointer takes the place of the first bytes, as operands of its own would cost more.
  const CodeValue is_null = words[0].Equals(kNullString);
  const CodeValue length = is_null.Select(limit < kNull.size() ? 0 : kNull.size(), words[0]);
  ValueText characters;
  for (uint32_t i = 0; i < shown; ++i) {
    CodeValue byte = words[1 + i / 4] >> (i % 4 * 8) & 0xFF;
    if (i < kNull.size()) byte = is_null.Select(kNull[i], byte);
    characters.AddCharacter((length >= i + 1).Select(byte, 0));
  }
  ValueText text;
  text.Add(characters.shown(), [=] { return length; });
  // It is never empty, since a function must give an operand.
  if (shown < limit || shown == 0) text.AddIf(length >= shown + 1, "~...");
  return text.Pad(WithoutZeroFlag(spelling));
}

/// The flags that C gives no effect are cleared, so that more conversions are plain.
Spelling WithoutIdleFlags(const ValueFormat& format) {
  Spelling spelling = format.spelling;
  spelling.left &= spelling.width > 1;
  if (format.value_class == ValueClass::kInteger) {
    if (!spelling.IsSigned()) spelling.plus = spelling.space = false;
    spelling.alternate &= BaseOf(spelling.letter) != 10;
  }
  return spelling;
}

bool IsPlain(const Spelling& spelling) {
  return !spelling.left && !spelling.plus && !spelling.space && !spelling.alternate;
}

}  // namespace

std::string ValueFormat::Key() const {
  return fmt::format("{} {} {} {} {} {} {}.{} {}", spelling.letter, spelling.left, spelling.plus,
                     spelling.space, spelling.alternate, spelling.zero, spelling.width,
                     spelling.precision, bits);
}

LayerText ValueShower::Show(const ValueFormat& format, std::span<const CodeValue> words) {
  const ValueFormat used{format.value_class, WithoutIdleFlags(format), format.bits};
  const std::string key = used.Key();
  LayerText& inside = texts_[key];
  const CodeWords operands = functions_.Call(key, words, [&](const CodeWords& parameters) {
    inside = plain_only_ ? ShowPlainly(used, parameters) : ShowExactly(used, parameters);
    return inside.words();
  });
  LayerText text = inside;
  text.words() = operands;
  return text;
}

LayerText ValueShower::ShowExactly(const ValueFormat& format, const CodeWords& words) {
  const Spelling& spelling = format.spelling;
  if (format.value_class == ValueClass::kString) return ShowCopiedString(spelling, words);
  if (format.value_class == ValueClass::kCharacter) return ShowCharacter(spelling, words[0]);
  if (format.bits <= 32 && format.value_class != ValueClass::kPointer) {
    return Convert(spelling, Promote(format, words[0]));
  }
  if (format.value_class == ValueClass::kFloat) {
    return ShowDouble(spelling, words[0], words[1], functions_);
  }
  return ShowWideInteger(spelling, words[0], HighWord(format, words), functions_.has_int64());
}

LayerText ValueShower::ShowPlainly(const ValueFormat& format, const CodeWords& words) {
  const Spelling& spelling = format.spelling;
  const auto hex = [](int32_t digits, CodeValue word) {
    return Convert({.letter = 'x', .precision = digits}, word);
  };
  if (format.value_class == ValueClass::kCharacter) {
    return LayerText("\\x").Add(hex(2, words[0] & 0xFF));
  }
  if (format.bits <= 32 && format.value_class != ValueClass::kPointer) {
    const Spelling plain{.letter = spelling.letter,
                         .zero = spelling.zero && !spelling.left,
                         .width = spelling.width,
                         .precision = spelling.precision};
    return Convert(plain, Promote(format, words[0]));
  }
  if (format.value_class == ValueClass::kFloat) {
    return ShowDoublePlainly(words[0], words[1], functions_);
  }
  LayerText text(spelling.IsSigned() ? "(long)0x" : "0x");
  return text.Add(hex(8, HighWord(format, words))).Add("'").Add(hex(8, words[0]));
}

std::string_view ValueShower::Shortfall(const ValueFormat& format) const {
  const ValueClass value_class = format.value_class;
  const bool is_double = value_class == ValueClass::kFloat && format.bits > 32;
  if (plain_only_) {
    if (value_class == ValueClass::kCharacter) return "a run-time %c is shown as \\xNN";
    if (is_double) return "a double is shown to seven digits, after a ~";
    if (format.bits > 32 || value_class == ValueClass::kPointer)
      return "a 64-bit integer or a pointer is shown in hexadecimal";
    return IsPlain(WithoutIdleFlags(format)) ? "" : "the flags -, +, # and space are left out";
  }
  if (value_class == ValueClass::kCharacter) return "a %c of zero is shown as \\0";
  if (value_class == ValueClass::kString) {
    const bool fits = static_cast<uint32_t>(format.spelling.precision) <= kPreviewBytes;
    static_assert(kPreviewBytes == 48);
    return fits ? "" : "a run-time string is cut after 48 bytes, and ends in ~...";
  }
  return is_double ? DoubleShortfall(format.spelling) : "";
}

}  // namespace clprintf2vk

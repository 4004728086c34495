#include "translator/readable/value_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <string>

namespace clprintf2vk {

using spirv::CodeValue;

uint32_t BaseOf(char letter) {
  if (letter == 'o') return 8;
  return letter == 'x' || letter == 'X' || letter == 'p' ? 16 : 10;
}

CodeValue CountDigits(CodeValue value, uint32_t most, uint32_t base) {
  CodeValue count = value.Like(0);
  uint64_t lowest = 1;
  for (uint32_t digits = 1; digits <= most; ++digits, lowest *= base) {
    count = (value < lowest).Select(count, digits);
  }
  return count;
}

CodeValue DivideWide(CodeValue::Wide& value, uint32_t divisor) {
  // Long division by bytes, since a remainder and a byte fit in a word.
  const auto [low, high] = value;
  value.high = high / divisor;
  CodeValue rest = high - value.high * divisor;
  for (int shift = 24; shift >= 0; shift -= 8) {
    const CodeValue byte = low >> shift & 0xFF;
    rest = rest << 8 | byte;
    const CodeValue digit = rest / divisor;
    rest = rest - digit * divisor;
    value.low = shift == 24 ? digit : value.low << 8 | digit;
  }
  return rest;
}

void ValueText::AddCharacter(CodeValue character) {
  Add(LayerText().Add(CharacterConversion(), character),
      [=] { return character.IsNonZero().Resize(32); });
}

void ValueText::AddIf(CodeValue condition, std::string_view text) {
  // A letter would end the conversion, so each starts another.
  const auto is_letter = [](char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; };
  LayerText shown;
  for (std::string_view rest = text; !rest.empty();) {
    const size_t size = std::find_if(rest.begin() + 1, rest.end(), is_letter) - rest.begin();
    shown.Add(CharacterConversion(rest.substr(1, size - 1)), condition.Select(rest[0], 0));
    rest.remove_prefix(size);
  }
  Add(shown, [condition, size = text.size()] { return condition.Select(size, 0); });
}

void ValueText::AddRepeated(char character, CodeValue count, uint32_t most) {
  if (most == 0) return;
  // One run for each bit of the count. The highest is cut so that they all come to `most`.
  const uint32_t highest = std::bit_floor(most);
  const uint32_t cut = most - (highest - 1);
  ValueText runs;
  const CodeValue takes_highest = count >= highest;
  runs.AddIf(takes_highest, std::string(cut, character));
  const CodeValue rest = cut == highest ? count : count - takes_highest.Select(cut, 0);
  for (uint32_t run = highest / 2; run > 0; run /= 2) {
    runs.AddIf((rest & run).IsNonZero(), std::string(run, character));
  }
  Add(runs.shown(), [=] { return count; });
}

void ValueText::AddDigits(CodeValue value, uint32_t most, char letter) {
  Add(LayerText().Add({.format = fmt::format("%.0{}", letter), .max_bytes = most}, value),
      [=] { return CountDigits(value, most, BaseOf(letter)); });
}

void ValueText::AddGroup(CodeValue value, CodeValue count, uint32_t most, char letter) {
  ValueText group;
  group.AddRepeated('0', count - CountDigits(value, most, BaseOf(letter)), most);
  group.AddDigits(value, 0, letter);
  Add(group.shown(), [=] { return count; });
}

void ValueText::Add(const LayerText& text, std::function<CodeValue()> length) {
  text_.Add(text);
  lengths_.push_back(std::move(length));
}

LayerText ValueText::Pad(const Spelling& spelling, const ValueText& prefix,
                         CodeValue takes_zeros) const {
  if (spelling.width == 0) return LayerText(prefix.text_).Add(text_);
  CodeValue length = lengths_[0]();
  for (size_t i = 1; i < lengths_.size(); ++i) length = length + lengths_[i]();
  for (const auto& part : prefix.lengths_) length = length + part();
  const CodeValue missing = length.Like(spelling.width).Excess(length);

  ValueText spaces;
  ValueText zeros;
  if (!spelling.zero || spelling.left) {
    spaces.AddRepeated(' ', missing, spelling.width);
  } else if (takes_zeros.id == 0) {
    zeros.AddRepeated('0', missing, spelling.width);
  } else {
    spaces.AddRepeated(' ', takes_zeros.Select(0, missing), spelling.width);
    zeros.AddRepeated('0', takes_zeros.Select(missing, 0), spelling.width);
  }
  if (spelling.left) return LayerText(prefix.text_).Add(text_).Add(spaces.text_);
  return LayerText(spaces.text_).Add(prefix.text_).Add(zeros.text_).Add(text_);
}

CodeValue SignCharacter(const Spelling& spelling, CodeValue is_negative) {
  return is_negative.Select('-', spelling.plus ? '+' : spelling.space ? ' ' : 0);
}

ValueText SignText(const Spelling& spelling, CodeValue is_negative) {
  ValueText sign;
  sign.AddCharacter(SignCharacter(spelling, is_negative));
  return sign;
}

LayerText Convert(const Spelling& spelling, CodeValue word) {
  std::string format = "%";
  if (spelling.left && spelling.width > 1) format += '-';
  if (spelling.plus) format += '+';
  if (spelling.space) format += ' ';
  if (spelling.alternate) format += '#';
  const bool is_plain = format == "%";
  if (spelling.zero && !spelling.left && spelling.width > 0) format += '0';
  if (spelling.width > 0) format += std::to_string(spelling.width);
  if (spelling.precision >= 0) format += fmt::format(".{}", spelling.precision);
  const bool is_float =
      std::string_view("aefg").find(spelling.LowerCaseLetter()) != std::string_view::npos;
  const auto operand =
      is_float ? LayerConversion::Operand::kFloat : LayerConversion::Operand::kWord;
  const auto max_bytes = static_cast<size_t>(std::max({spelling.width, spelling.precision, 12}));
  return LayerText().Add({format + spelling.letter, operand, max_bytes, is_plain}, word);
}

}  // namespace clprintf2vk

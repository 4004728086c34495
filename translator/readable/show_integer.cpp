#include "translator/readable/show_integer.h"

#include <algorithm>
#include <string>
#include <vector>

#include "translator/format/digits.h"
#include "translator/readable/value_text.h"

namespace clprintf2vk {
namespace {

using spirv::CodeValue;

/// From the least significant.
std::vector<CodeValue> DecimalGroups(CodeValue low, CodeValue high) {
  CodeValue::Wide rest{low, high};
  const CodeValue lowest = DivideWide(rest, kPowersOfTen[kGroupDigits]);
  const CodeValue middle = DivideWide(rest, kPowersOfTen[kGroupDigits]);
  return {lowest, middle, rest.low};
}

std::vector<CodeValue> BinaryGroups(CodeValue low, CodeValue high, uint32_t digit_bits) {
  const uint32_t bits = kGroupDigits * digit_bits;
  std::vector<CodeValue> groups;
  for (uint32_t start = 0; start < 64; start += bits) {
    CodeValue group = start < 32 ? low >> start : high >> (start - 32);
    if (start < 32 && start + bits > 32) group = group | high << (32 - start);
    groups.push_back(group.Extend(bits, false));
  }
  return groups;
}

/// The digits, after as many zeros as the precision asks for. `is_shown` may be unset.
void AddDigits(ValueText& text, const Spelling& spelling, char letter, CodeValue low,
               CodeValue high, CodeValue is_shown) {
  const uint32_t base = BaseOf(letter);
  const std::vector<CodeValue> groups =
      base == 10 ? DecimalGroups(low, high) : BinaryGroups(low, high, base == 16 ? 4 : 3);
  ValueText digits;
  digits.AddDigits(groups.back(), kGroupDigits, letter);
  CodeValue total = CountDigits(groups.back(), kGroupDigits, base);
  for (size_t i = groups.size() - 1; i-- > 0;) {
    const CodeValue own = CountDigits(groups[i], kGroupDigits, base);
    const CodeValue count = total.IsNonZero().Select(kGroupDigits, own);
    digits.AddGroup(groups[i], count, kGroupDigits, letter);
    total = total + count;
  }

  const uint32_t precision = spelling.precision < 0 ? 1 : spelling.precision;
  CodeValue zeros = total.Like(precision).Excess(total);
  const bool starts_with_zero = letter == 'o' && spelling.alternate;
  if (starts_with_zero) zeros = zeros.Equals(0).Select(1, zeros);
  if (is_shown.id != 0) zeros = is_shown.Select(zeros, 0);
  text.AddRepeated('0', zeros, std::max<uint32_t>(precision, starts_with_zero));
  text.Add(digits.shown(), [=] { return total; });
}

}  // namespace

LayerText ShowWideInteger(const Spelling& spelling, CodeValue low, CodeValue high, bool has_int64) {
  const bool is_pointer = spelling.letter == 'p';
  const char letter = is_pointer ? 'x' : spelling.IsSigned() ? 'u' : spelling.letter;
  ValueText prefix;
  if (spelling.IsSigned()) {
    const CodeValue is_negative = high >= 0x80000000;
    prefix = SignText(spelling, is_negative);
    const CodeValue borrow = low.IsNonZero().Resize(32);
    high = is_negative.Select(-high - borrow, high);
    low = is_negative.Select(-low, low);
  }
  const CodeValue is_set = (low | high).IsNonZero();
  if (is_pointer && (spelling.plus || spelling.space))
    prefix.AddIf(is_set, spelling.plus ? "+" : " ");
  if (is_pointer || (spelling.alternate && BaseOf(letter) == 16)) {
    prefix.AddIf(is_set, std::string{'0', letter});
  }

  const bool is_bare = spelling.width == 0 && spelling.precision < 0 && !is_pointer;
  if (has_int64 && is_bare && (letter == 'u' || letter == 'x')) {
    const LayerConversion whole{{'%', 'l', letter}, LayerConversion::Operand::kWordPair, 20};
    return LayerText(prefix.shown()).Add(whole, low, high);
  }

  ValueText text;
  const CodeValue is_number = is_pointer ? is_set : CodeValue{};
  if (is_pointer) text.AddIf(!is_set, "(nil)");
  AddDigits(text, spelling, letter, low, high, is_number);
  Spelling padding = spelling;
  padding.zero &= spelling.precision < 0;
  return text.Pad(padding, prefix, is_number);
}

}  // namespace clprintf2vk

#include "translator/format/format.h"

#include <algorithm>
#include <limits>
#include <optional>
#include <utility>

#include "translator/format/grammar.h"

namespace clprintf2vk {
namespace {

using grammar::IsOneOf;
using grammar::Role;

constexpr int64_t kLargestCount = std::numeric_limits<int32_t>::max();

int32_t AppendDigit(int64_t count, char digit) {
  return static_cast<int32_t>(std::min(count * 10 + (digit - '0'), kLargestCount));
}

void SetFlag(Spelling& spelling, char flag) {
  spelling.left |= flag == '-';
  spelling.plus |= flag == '+';
  spelling.space |= flag == ' ';
  spelling.alternate |= flag == '#';
  spelling.zero |= flag == '0';
}

Length EndLength(Role last, char c) {
  if (last == Role::kFirstH) return c == 'h' ? Length::kChar : Length::kInt;
  return c == 'L' ? Length::kLongDouble : Length::kLong;
}

ValueClass ClassOf(char letter) {
  if (letter == 'c') return ValueClass::kCharacter;
  if (letter == 'p') return ValueClass::kPointer;
  if (letter == grammar::kStringLetter) return ValueClass::kString;
  return IsOneOf(letter, grammar::kIntegerLetters) ? ValueClass::kInteger : ValueClass::kFloat;
}

std::string_view FindProblem(const Conversion& conversion, bool is_vector) {
  const char letter = conversion.spelling.letter;
  if (IsOneOf(letter, grammar::kOtherLetters)) {
    if (is_vector) return "has a vector size, which only numbers can have";
    if (conversion.length != Length::kNone) return "has a length, which only numbers can have";
    return {};
  }
  if (letter == 'n') return "writes to memory, which a kernel's printf cannot do";
  if (letter == '$') return "names its operand by position, which is not supported";
  if (!IsOneOf(letter, grammar::kIntegerLetters) && !IsOneOf(letter, grammar::kFloatLetters))
    return "is not a conversion; write %% for a percent sign";
  if (is_vector && std::ranges::count(grammar::kVectorSizes, conversion.components) == 0)
    return "has a vector size other than 2, 3, 4, 8 or 16";
  return {};
}

/// Reads the conversion that `text` starts with. No value if it starts with `%%`.
std::optional<Conversion> ParseConversion(std::string_view text) {
  Conversion result{.source = text, .problem = "is not complete; write %% for a percent sign"};
  Spelling& spelling = result.spelling;
  bool is_vector = false;
  Role role = Role::kText;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    const Role last = std::exchange(role, grammar::NextRole(role, c));
    switch (role) {
      case Role::kText: return std::nullopt;
      case Role::kStart: break;
      case Role::kFlag: SetFlag(spelling, c); break;
      case Role::kWidthDigit: spelling.width = AppendDigit(spelling.width, c); break;
      case Role::kWidthStar: result.width_is_operand = true; break;
      case Role::kDot: spelling.precision = 0; break;
      case Role::kPrecisionDigit: spelling.precision = AppendDigit(spelling.precision, c); break;
      case Role::kPrecisionStar:
        result.precision_is_operand = true;
        spelling.precision = -1;
        break;
      case Role::kVector:
        is_vector = true;
        result.components = 0;
        break;
      case Role::kSizeDigit: result.components = AppendDigit(result.components, c); break;
      case Role::kFirstH: result.length = Length::kShort; break;
      case Role::kFirstL: result.length = Length::kLong; break;
      case Role::kEndOfLength: result.length = EndLength(last, c); break;
      case Role::kLetter:
        spelling.letter = c;
        result.value_class = ClassOf(c);
        result.source = text.substr(0, i + 1);
        result.problem = FindProblem(result, is_vector);
        return result;
    }
  }
  return result;
}

}  // namespace

void Spelling::SetWidth(int64_t value) {
  left |= value < 0;
  value = std::clamp(value, -kLargestCount, kLargestCount);
  width = static_cast<int32_t>(value < 0 ? -value : value);
}

void Spelling::SetPrecision(int64_t value) {
  precision = static_cast<int32_t>(std::clamp<int64_t>(value, -1, kLargestCount));
}

Format ParseFormat(std::string_view format) {
  Format result;
  result.texts.emplace_back();
  while (true) {
    const size_t percent = format.find('%');
    result.texts.back() += format.substr(0, percent);
    if (percent == std::string_view::npos) return result;
    format.remove_prefix(percent);
    if (const std::optional<Conversion> conversion = ParseConversion(format)) {
      result.conversions.push_back(*conversion);
      result.texts.emplace_back();
      format.remove_prefix(conversion->source.size());
    } else {
      result.texts.back() += '%';
      format.remove_prefix(2);
    }
  }
}

}  // namespace clprintf2vk

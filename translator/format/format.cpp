#include "translator/format/format.h"

#include <algorithm>
#include <limits>

namespace clprintf2vk {
namespace {

constexpr int64_t kLargestCount = std::numeric_limits<int32_t>::max();

/// Reads one conversion, from just after its `%`.
class ConversionParser {
 public:
  explicit ConversionParser(std::string_view text) : text_(text) {}

  Conversion Parse() {
    Spelling& spelling = result_.spelling;
    ParseFlags();
    result_.width_is_operand = Take("*");
    if (!result_.width_is_operand) spelling.width = ParseCount();
    if (Take(".")) {
      result_.precision_is_operand = Take("*");
      if (!result_.precision_is_operand) spelling.precision = ParseCount();
    }
    is_vector_ = Take("v");
    if (is_vector_) result_.components = static_cast<uint32_t>(ParseCount());
    result_.length = ParseLength();
    result_.problem = ParseLetter();
    result_.source = text_.substr(0, position_);
    return result_;
  }

 private:
  bool Take(std::string_view token) {
    if (!text_.substr(position_).starts_with(token)) return false;
    position_ += token.size();
    return true;
  }

  void ParseFlags() {
    Spelling& spelling = result_.spelling;
    for (; position_ < text_.size(); ++position_) {
      switch (text_[position_]) {
        case '-': spelling.left = true; break;
        case '+': spelling.plus = true; break;
        case ' ': spelling.space = true; break;
        case '#': spelling.alternate = true; break;
        case '0': spelling.zero = true; break;
        case '\'': break;  // POSIX's digit grouping, which the C locale does not have.
        default: return;
      }
    }
  }

  int32_t ParseCount() {
    int64_t count = 0;
    while (position_ < text_.size() && text_[position_] >= '0' && text_[position_] <= '9') {
      count = std::min(count * 10 + (text_[position_++] - '0'), kLargestCount);
    }
    return static_cast<int32_t>(count);
  }

  Length ParseLength() {
    if (Take("hh")) return Length::kChar;
    if (Take("hl")) return Length::kInt;
    if (Take("h")) return Length::kShort;
    if (Take("ll") || Take("l") || Take("z") || Take("t") || Take("j")) return Length::kLong;
    return Take("L") ? Length::kLongDouble : Length::kNone;
  }

  /// Returns the conversion's problem, if it has one.
  std::string_view ParseLetter() {
    if (position_ == text_.size()) return "is not complete; write %% for a percent sign";
    const char letter = result_.spelling.letter = text_[position_++];
    const auto is_one_of = [&](std::string_view set) { return set.find(letter) != set.npos; };
    if (letter == 'n') return "writes to memory, which a kernel's printf cannot do";
    if (letter == '$') return "names its operand by position, which is not supported";
    if (!is_one_of("diouxXfFeEgGaAcsp")) return "is not a conversion; write %% for a percent sign";

    result_.value_class = letter == 'c'         ? ValueClass::kCharacter
                          : letter == 's'       ? ValueClass::kString
                          : letter == 'p'       ? ValueClass::kPointer
                          : is_one_of("diouxX") ? ValueClass::kInteger
                                                : ValueClass::kFloat;
    if (is_one_of("csp")) {
      if (is_vector_) return "has a vector size, which only numbers can have";
      if (result_.length != Length::kNone) return "has a length, which only numbers can have";
    }
    const uint32_t size = result_.components;
    if (is_vector_ && size != 2 && size != 3 && size != 4 && size != 8 && size != 16) {
      return "has a vector size other than 2, 3, 4, 8 or 16";
    }
    return {};
  }

  std::string_view text_;
  size_t position_ = 1;
  bool is_vector_ = false;
  Conversion result_;
};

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
    if (format.starts_with("%%")) {
      result.texts.back() += '%';
      format.remove_prefix(2);
    } else {
      result.conversions.push_back(ConversionParser(format).Parse());
      result.texts.emplace_back();
      format.remove_prefix(result.conversions.back().source.size());
    }
  }
}

}  // namespace clprintf2vk

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace clprintf2vk {

/// The largest width, and the largest precision of a number.
inline constexpr int32_t kMaxFieldWidth = 65535;

/// How one value is spelled.
struct Spelling {
  char letter = 'd';
  bool left = false;       ///< `-`
  bool plus = false;       ///< `+`
  bool space = false;      ///< ` `
  bool alternate = false;  ///< `#`
  bool zero = false;       ///< `0`
  int32_t width = 0;
  int32_t precision = -1;  ///< Negative if there is none.

  bool IsSigned() const { return letter == 'd' || letter == 'i'; }
  bool IsUpperCase() const { return letter < 'a'; }
  char LowerCaseLetter() const { return static_cast<char>(letter | 0x20); }
  /// Whether a number is only its digits and its minus sign.
  bool IsBare() const { return !plus && !space && !alternate && width == 0; }

  /// Take the value of a `*` operand.
  void SetWidth(int64_t value);
  void SetPrecision(int64_t value);
  bool ExceedsLimit() const {
    return width > kMaxFieldWidth || (precision > kMaxFieldWidth && letter != 's');
  }
};

enum class ValueClass { kInteger, kFloat, kCharacter, kString, kPointer };

/// A length modifier: none, `hh`, `h`, `hl`, any of `l ll z t j`, and `L`.
enum class Length { kNone, kChar, kShort, kInt, kLong, kLongDouble };

struct Conversion {
  std::string_view source;   ///< As written, from the `%` on.
  std::string_view problem;  ///< Why it is not a conversion. If set, the rest means nothing.
  ValueClass value_class = ValueClass::kInteger;
  Spelling spelling;
  bool width_is_operand = false;
  bool precision_is_operand = false;
  uint32_t components = 1;
  Length length = Length::kNone;
};

/// Text and conversions in turn, beginning and ending with text, in which `%%` has become `%`.
struct Format {
  std::vector<std::string> texts;
  std::vector<Conversion> conversions;
};

/// Parses OpenCL C's printf language with C99's additions. Any bytes are accepted: what is not a
/// conversion gets a `problem`. The result points into `format`.
Format ParseFormat(std::string_view format);

}  // namespace clprintf2vk

#pragma once

#include <cstdint>
#include <string_view>

// printf's grammar, one character at a time. The host's parser and the code that reads a format on
// the device are both made from this.

namespace clprintf2vk::grammar {

/// What a character of a format is. The parts of a conversion are listed in their order.
enum class Role : uint8_t {
  kText,   ///< Also the second `%` of `%%`.
  kStart,  ///< `%`
  kFlag,
  kWidthDigit,
  kWidthStar,
  kDot,
  kPrecisionDigit,
  kPrecisionStar,
  kVector,  ///< `v`
  kSizeDigit,
  kFirstH,
  kFirstL,
  kEndOfLength,
  kLetter,  ///< Whatever ends a conversion, rightly or not.
};
inline constexpr uint32_t kRoleCount = static_cast<uint32_t>(Role::kLetter) + 1;

inline constexpr std::string_view kIntegerLetters = "diouxX";
inline constexpr std::string_view kFloatLetters = "fFeEgGaA";
/// These take no vector size and no length.
inline constexpr std::string_view kOtherLetters = "csp";
inline constexpr char kStringLetter = 's';
inline constexpr uint32_t kVectorSizes[] = {2, 3, 4, 8, 16};

constexpr bool IsOneOf(char c, std::string_view set) { return set.find(c) != set.npos; }

/// The role of `c`, given that of the character before it. A format starts after Role::kText.
constexpr Role NextRole(Role last, char c) {
  using enum Role;
  if (last == kText || last == kLetter) return c == '%' ? kStart : kText;
  if (last == kStart && c == '%') return kText;
  // `'` is POSIX's digit grouping, which the C locale does not have.
  if (last <= kFlag && IsOneOf(c, "-+ #0'")) return kFlag;
  if (c >= '0' && c <= '9') {
    if (last <= kWidthDigit) return kWidthDigit;
    if (last == kDot || last == kPrecisionDigit) return kPrecisionDigit;
    if (last == kVector || last == kSizeDigit) return kSizeDigit;
  }
  if (c == '*' && last <= kFlag) return kWidthStar;
  if (c == '*' && last == kDot) return kPrecisionStar;
  if (c == '.' && last < kDot) return kDot;
  if (c == 'v' && last < kVector) return kVector;
  if (last < kFirstH) {
    if (c == 'h') return kFirstH;
    if (c == 'l') return kFirstL;
    if (IsOneOf(c, "ztjL")) return kEndOfLength;
  }
  if ((last == kFirstH && IsOneOf(c, "hl")) || (last == kFirstL && c == 'l')) return kEndOfLength;
  return kLetter;
}

}  // namespace clprintf2vk::grammar

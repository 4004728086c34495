#include "tools/arguments/number.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>

#include "clprintf2vk/float_bits.h"
#include "tools/arguments/usage_error.h"

namespace clprintf2vk {
namespace {

using enum NumberType::Kind;
using enum Number::Problem;

constexpr NumberType kDouble{kFloat, 64};
constexpr NumberType kHalf{kFloat, 16};

constexpr uint64_t Mask(uint32_t bits) { return ~uint64_t{0} >> (64 - bits); }

constexpr int64_t SignExtend(uint64_t value, uint32_t bits) {
  return static_cast<int64_t>(value << (64 - bits)) >> (64 - bits);
}

Number FromInteger(bool negative, uint64_t magnitude, NumberType type) {
  const uint64_t all = type.kind == kBool ? 1 : Mask(type.bits);
  const uint64_t most = negative               ? (type.has_sign() ? all / 2 + 1 : 0)
                        : type.kind == kSigned ? all / 2
                                               : all;
  if (magnitude > most) return {0, kOutOfRange};
  return {(negative ? -magnitude : magnitude) & all};
}

Number FromDouble(double value, NumberType type) {
  if (type.kind != kFloat) {
    if (value != std::trunc(value)) return {0, kNotWhole};
    if (std::fabs(value) >= 0x1p64) return {0, kOutOfRange};
    return FromInteger(value < 0, static_cast<uint64_t>(std::fabs(value)), type);
  }
  const uint64_t bits = FloatBits(value, type.bits);
  const double rounded = FloatValue(bits, type.bits);
  const bool lost = std::isinf(rounded) != std::isinf(value) ||
                    (rounded == 0 && value != 0 && !type.may_round_to_zero);
  return {bits, lost ? kOutOfRange : kNone};
}

/// A number's text without its sign and its 0x.
struct Spelling {
  bool negative = false;
  bool hex = false;
  std::string_view digits;
};

Spelling Split(std::string_view text) {
  constexpr std::string_view kMinusSign = "\u2212";
  Spelling spelling;
  if (text.starts_with('-') || text.starts_with('+')) {
    spelling.negative = text[0] == '-';
    text.remove_prefix(1);
  } else if (text.starts_with(kMinusSign)) {
    spelling.negative = true;
    text.remove_prefix(kMinusSign.size());
  }
  spelling.hex = text.size() > 2 && text[0] == '0' && (text[1] | 0x20) == 'x';
  spelling.digits = text.substr(spelling.hex ? 2 : 0);
  return spelling;
}

template <typename Float>
Number ParseFloat(const Spelling& spelling, NumberType type) {
  const std::string_view digits = spelling.digits;
  if (digits.empty() || digits[0] == '-') return {0, kNotANumber};
  Float value = 0;
  const char* begin = digits.data();
  const char* end = begin + digits.size();
  const auto [stop, error] = std::from_chars(
      begin, end, value, spelling.hex ? std::chars_format::hex : std::chars_format::general);
  const bool has_c_suffix = stop == end - 1 && stop != begin && (*stop | 0x20) == 'f';
  if (stop != end && !has_c_suffix) return {0, kNotANumber};
  if (error != std::errc()) {
    return sizeof(Float) < sizeof(double) && type.may_round_to_zero
               ? ParseFloat<double>(spelling, type)
               : Number{0, kOutOfRange};
  }
  return FromDouble(spelling.negative ? -value : value, type);
}

/// Reads a valid decimal float as an integer digit by digit, since a double holds only 53 bits.
Number ParseWholeDecimal(const Spelling& spelling, NumberType type) {
  const std::string_view text = spelling.digits;
  const std::string_view significand = text.substr(0, text.find_first_of("eEfF"));
  int exponent = 0;
  if (significand.size() + 1 < text.size()) {
    const char* start = text.data() + significand.size() + 1;
    std::from_chars(start + (*start == '+' ? 1 : 0), text.data() + text.size(), exponent);
  }
  int64_t whole_digits =
      static_cast<int64_t>(std::min(significand.find('.'), significand.size())) + exponent;
  uint64_t magnitude = 0;
  const auto shift_in = [&](unsigned digit) {
    return !__builtin_mul_overflow(magnitude, 10, &magnitude) &&
           !__builtin_add_overflow(magnitude, digit, &magnitude);
  };
  for (const char c : significand) {
    if (c == '.') continue;
    if (whole_digits-- <= 0) {
      if (c != '0') return {0, kNotWhole};
    } else if (!shift_in(c - '0')) {
      return {0, kOutOfRange};
    }
  }
  for (; whole_digits > 0 && magnitude != 0; --whole_digits) {
    if (!shift_in(0)) return {0, kOutOfRange};
  }
  return FromInteger(spelling.negative, magnitude, type);
}

Number ParseInteger(const Spelling& spelling, NumberType type) {
  const char* begin = spelling.digits.data();
  const char* end = begin + spelling.digits.size();
  uint64_t magnitude = 0;
  const auto [stop, error] = std::from_chars(begin, end, magnitude, spelling.hex ? 16 : 10);
  if (stop == end && error != std::errc::invalid_argument) {
    if (error != std::errc()) return {0, kOutOfRange};
    if (spelling.hex && type.kind == kSigned) type.kind = kSignless;
    return FromInteger(spelling.negative, magnitude, type);
  }
  const Number real = ParseFloat<double>(spelling, kDouble);
  if (!real) return real;
  const double value = FloatValue(real.bits, 64);
  if (spelling.hex || !std::isfinite(value)) return FromDouble(value, type);
  return ParseWholeDecimal(spelling, type);
}

/// Removes the `Value` that starts `text`.
template <typename Value>
bool Take(std::string_view& text, Value& value) {
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  text.remove_prefix(stop - text.data());
  return error == std::errc();
}

template <typename... Args>
void AppendChars(std::string& text, Args... args) {
  char digits[32];
  text.append(digits, std::to_chars(digits, std::end(digits), args...).ptr);
}

void AppendHalf(std::string& text, uint64_t bits) {
  constexpr int kEnoughDigits = 5;
  const double value = FloatValue(bits, 16);
  if (!std::isfinite(value) || value == std::trunc(value)) return AppendChars(text, value);
  std::string shortest;
  for (int digits = 1; digits <= kEnoughDigits; ++digits) {
    shortest.clear();
    AppendChars(shortest, value, std::chars_format::general, digits);
    if (ParseNumber(shortest, kHalf).bits == bits) break;
  }
  text += shortest;
}

}  // namespace

NumberType NumberType::Of(ScalarKind kind, uint32_t bits) {
  if (kind == ScalarKind::kBool) return {kBool, 8};
  return {kind == ScalarKind::kFloat ? kFloat : kSignless, bits};
}

NumberType NumberType::Of(const Field& field) {
  return field.is_unsigned ? NumberType{kUnsigned, field.bits} : Of(field.kind, field.bits);
}

std::optional<NumberType> NumberType::Named(std::string_view name) {
  for (const Kind kind : {kSigned, kUnsigned, kFloat}) {
    for (uint32_t bits = kind == kFloat ? 16 : 8; bits <= 64; bits *= 2) {
      if (const NumberType type{kind, bits}; type.name() == name) return type;
    }
  }
  return std::nullopt;
}

std::string NumberType::name() const {
  if (kind == kBool) return "bool";
  return fmt::format("{}{}", kind == kFloat ? 'f' : kind == kUnsigned ? 'u' : 'i', bits);
}

Number ParseNumber(std::string_view text, NumberType type) {
  const Spelling spelling = Split(text);
  const Number number = type.kind != kFloat ? ParseInteger(spelling, type)
                        : type.bits == 32   ? ParseFloat<float>(spelling, type)
                                            : ParseFloat<double>(spelling, type);
  if (number.problem != kNotANumber) return number;
  if (EqualsInAnyCase(text, "true")) return FromDouble(1, type);
  if (EqualsInAnyCase(text, "false")) return FromDouble(0, type);
  return number;
}

std::optional<uint64_t> TakePlainNumber(std::string_view& text, NumberType type) {
  const std::string_view start = text;
  const bool negative = text.starts_with('-');
  const std::string_view digits = text.substr(negative ? 1 : 0);
  if (digits.empty() || digits[0] < '0' || digits[0] > '9') return std::nullopt;
  if (float value = 0; type == NumberType{kFloat, 32}) {
    return Take(text, value) ? std::optional<uint64_t>(std::bit_cast<uint32_t>(value))
                             : std::nullopt;
  }
  if (uint64_t magnitude = 0; type.kind != kFloat) {
    text = digits;
    if (Take(text, magnitude) && !text.starts_with('.') && !text.starts_with('e') &&
        !text.starts_with('E')) {
      const Number number = FromInteger(negative, magnitude, type);
      return number ? std::optional(number.bits) : std::nullopt;
    }
    text = start;
  }
  double value = 0;
  if (!Take(text, value)) return std::nullopt;
  // A double cannot hold every 64-bit integer.
  const Number number = type.kind == kFloat
                            ? FromDouble(value, type)
                            : ParseNumber(start.substr(0, start.size() - text.size()), type);
  return number ? std::optional(number.bits) : std::nullopt;
}

bool IsNumber(std::string_view text) { return ParseNumber(text, kDouble).problem != kNotANumber; }

Number ConvertNumber(uint64_t bits, NumberType from, NumberType to) {
  if (from.kind == kFloat) return FromDouble(FloatValue(bits, from.bits), to);
  const bool negative = from.has_sign() && SignExtend(bits, from.bits) < 0;
  const uint64_t magnitude = negative ? -static_cast<uint64_t>(SignExtend(bits, from.bits)) : bits;
  if (to.kind != kFloat) return FromInteger(negative, magnitude, to);
  // Going straight to float avoids rounding twice.
  const double value =
      to.bits == 32 ? static_cast<float>(magnitude) : static_cast<double>(magnitude);
  return FromDouble(negative ? -value : value, to);
}

std::string Explain(Number::Problem problem, std::string_view text, NumberType type) {
  if (problem == kNotANumber) return Quoted(text) + " is not a number";
  if (problem == kNotWhole) return Quoted(text) + " is not a whole number";
  const uint64_t all = Mask(type.bits);
  std::string range;
  if (type.kind == kFloat) {
    range = type.bits == 16   ? "magnitudes from 6e-8 to 65504"
            : type.bits == 32 ? "magnitudes from 1.4e-45 to 3.4e38"
                              : "magnitudes from 4.9e-324 to 1.7e308";
  } else if (type.kind == kBool) {
    range = "0 or 1";
  } else if (type.kind == kUnsigned) {
    range = fmt::format("0 to {}", all);
  } else {
    range = fmt::format("-{} to {}", all / 2 + 1, type.kind == kSigned ? all / 2 : all);
  }
  const std::string name = type.kind == kSignless ? fmt::format("{} bits", type.bits) : type.name();
  return fmt::format("{} does not fit {} ({})", Quoted(text), name, range);
}

uint64_t RequireNumber(std::string_view text, NumberType type) {
  const Number number = ParseNumber(text, type);
  if (!number) throw UsageError(Explain(number.problem, text, type));
  return number.bits;
}

void AppendNumber(std::string& text, uint64_t bits, NumberType type) {
  if (type.kind == kUnsigned || type.kind == kBool) return AppendChars(text, bits);
  if (type.kind != kFloat) return AppendChars(text, SignExtend(bits, type.bits));
  // The sign of a NaN differs from device to device and means nothing.
  if (std::isnan(FloatValue(bits, type.bits))) {
    text += "nan";
    return;
  }
  if (type.bits == 16) return AppendHalf(text, bits);
  if (type.bits == 32) return AppendChars(text, std::bit_cast<float>(static_cast<uint32_t>(bits)));
  AppendChars(text, std::bit_cast<double>(bits));
}

bool EqualsInAnyCase(std::string_view text, std::string_view lower_case) {
  return std::ranges::equal(text, lower_case, {}, [](unsigned char c) { return std::tolower(c); });
}

}  // namespace clprintf2vk

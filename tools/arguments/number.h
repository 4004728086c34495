#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "clprintf2vk/quote.h"
#include "clprintf2vk/reflection.h"

namespace clprintf2vk {

struct NumberType {
  enum class Kind {
    kSigned,
    kUnsigned,
    kSignless,  ///< A kernel's integer, which may be spelled either way.
    kFloat,
    kBool,
  };
  Kind kind = Kind::kUnsigned;
  uint32_t bits = 8;
  bool may_round_to_zero = false;  ///< A value too small for this float is zero, and no error.

  /// The type of a kernel's scalar.
  static NumberType Of(ScalarKind kind, uint32_t bits);
  static NumberType Of(const Field& field);
  /// The type of a buffer's elements, from "i8" to "f64".
  static std::optional<NumberType> Named(std::string_view name);

  uint32_t bytes() const { return (bits + 7) / 8; }
  bool is_float() const { return kind == Kind::kFloat; }
  /// Whether it is an integer that may be negative.
  bool has_sign() const { return kind == Kind::kSigned || kind == Kind::kSignless; }
  /// A signless integer takes the signed name.
  std::string name() const;
  bool operator==(const NumberType& other) const {
    return kind == other.kind && bits == other.bits;
  }
};

/// The bits of a value, zero-extended, or why there are none. No value is wrapped or cut: floats
/// round to nearest, but never to zero or infinity.
struct Number {
  enum class Problem { kNone, kNotANumber, kNotWhole, kOutOfRange };
  uint64_t bits = 0;
  Problem problem = Problem::kNone;

  explicit operator bool() const { return problem == Problem::kNone; }
};

/// Reads decimal and hexadecimal integers and floats, inf, nan, true and false. An integer type
/// takes any spelling of a whole number, such as 1E3, and in hexadecimal any pattern of its bits.
Number ParseNumber(std::string_view text, NumberType type);

/// A quick ParseNumber for the plain decimal number that starts `text`, which it then removes.
/// Gives no value for any other spelling, or one that does not fit.
std::optional<uint64_t> TakePlainNumber(std::string_view& text, NumberType type);

/// Whether the text spells a number, whatever its size.
bool IsNumber(std::string_view text);

Number ConvertNumber(uint64_t bits, NumberType from, NumberType to);

/// Says why `text` is not a value of the type.
std::string Explain(Number::Problem problem, std::string_view text, NumberType type);

/// ParseNumber for the command line: throws UsageError.
uint64_t RequireNumber(std::string_view text, NumberType type);

/// Appends a short text that reads back as the same value. Every NaN is "nan".
void AppendNumber(std::string& text, uint64_t bits, NumberType type);

bool EqualsInAnyCase(std::string_view text, std::string_view lower_case);

}  // namespace clprintf2vk

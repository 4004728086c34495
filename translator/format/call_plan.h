#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "clprintf2vk/reflection.h"
#include "translator/format/format.h"

namespace clprintf2vk {

/// A conversion matched with operands that suit it, each given by its index.
struct PlannedValue {
  std::string text_before;
  ValueClass value_class = ValueClass::kInteger;
  Spelling spelling;
  uint32_t operand = 0;
  /// How many of the operand's low bits make the value, after any narrowing by `h` or `hh`.
  uint32_t bits = 32;
  std::optional<uint32_t> width_operand;
  std::optional<uint32_t> precision_operand;
};

/// What a call prints. The binder, the host formatter and the readable prints all work from this.
struct CallPlan {
  std::vector<PlannedValue> values;
  std::string text_after;
  std::string_view separator;  ///< Between a vector's components.

  /// A conversion with an error prints that error in its place, so a plan is always safe to follow.
  std::vector<std::string> errors;
  std::vector<std::string> warnings;
};

/// Matches `format` with the operands as a record stores them.
CallPlan PlanCall(std::string_view format, std::span<const PrintOperand> operands,
                  PrintSite::Dialect dialect);

/// How a problem found while printing appears in the output.
std::string ProblemMark(std::string_view problem);

/// The value of the low `bits` of an integer. A one-bit integer is a bool, which has no sign.
constexpr uint64_t ExtendInteger(uint64_t value, uint32_t bits, bool is_signed) {
  const uint32_t spare = 64 - bits;
  value <<= spare;
  return is_signed && bits > 1 ? static_cast<uint64_t>(static_cast<int64_t>(value) >> spare)
                               : value >> spare;
}

}  // namespace clprintf2vk

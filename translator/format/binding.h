#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "clprintf2vk/reflection.h"

namespace clprintf2vk {

/// What a format does with one operand.
struct OperandUse {
  bool is_string = false;  ///< A `%s`, so the operand is a pointer to text.
  /// A `%s` reads no more than its precision, which is a number or an earlier `*` operand.
  std::optional<uint32_t> max_bytes;
  std::optional<size_t> max_bytes_operand;
};

struct Binding {
  std::vector<OperandUse> uses;  ///< Surplus operands have no entry.
  std::vector<std::string> warnings;
};

/// Matches a format with its operands, whose kinds are kInteger, kFloat or kPointer.
///
/// Throws Error for a call that C leaves undefined, and warns where the intent is plain. Both
/// quote the format and name the operand; the caller adds the kernel and the source line.
Binding BindCall(std::string_view format, std::span<const PrintOperand> operands,
                 PrintSite::Dialect dialect = PrintSite::Dialect::kC);

}  // namespace clprintf2vk

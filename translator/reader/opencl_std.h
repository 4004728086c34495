#pragma once

#include <optional>
#include <string_view>

#include "translator/reader/value_reader.h"

namespace clprintf2vk::reader {

/// One use of an OpenCL.std instruction.
struct StdCall {
  std::string_view name;  ///< As in the grammar.
  const Type& result;
  std::span<const uint32_t> operands;

  /// Throws Error if the operand is missing.
  uint32_t operator[](size_t index) const;
};

/// The grammar's name for an instruction, or nothing.
std::string_view OpenclStdName(uint32_t number);
bool IsOpenclStdName(std::string_view name);

Values ReadAsOpenclStd(ValueReader& reader, Id result_type, std::string_view name,
                       std::span<const uint32_t> operands);

/// Calls the device library's `name` for floats of `bits` bits. The first `float_count` arguments
/// are such floats, and so is the result unless `integer_result_bits` is given.
Value CallMaths(ValueReader& reader, std::string_view name, unsigned bits, Values arguments,
                std::optional<size_t> float_count = {}, unsigned integer_result_bits = 0);

// The parts of the set. The first two return no value for an instruction that is not theirs.
std::optional<Values> ReadStdInteger(ValueReader& reader, const StdCall& call);
std::optional<Values> ReadStdData(ValueReader& reader, const StdCall& call);
Values ReadStdFloat(ValueReader& reader, const StdCall& call);
Value ReadPrintf(ValueReader& reader, const StdCall& call);

}  // namespace clprintf2vk::reader

#pragma once

#include <list>
#include <optional>

#include "clprintf2vk/run.h"
#include "tools/arguments/buffer_argument.h"

namespace clprintf2vk {

/// An argument and the data that it points into. Moving it keeps those pointers valid.
struct ParsedArgument {
  ParsedArgument() = default;
  ParsedArgument(ParsedArgument&&) = default;
  ParsedArgument& operator=(ParsedArgument&&) = default;

  /// Has one of `buffers` copied back after the run, which by default none is.
  void ReadBack(const Array& buffer);

  Argument argument;
  std::list<Array> buffers;       ///< The argument's one buffer, or those of a struct's fields.
  std::optional<size_t> same_as;  ///< The earlier argument whose buffer this one shares.
};

/// Reads one --arg. Throws UsageError if the text does not suit the parameter, and Error if a file
/// that it names is at fault.
ParsedArgument ParseArgument(std::string_view text, const Parameter& parameter,
                             const ArgumentContext& context);

/// The fields with a byte for each of the padding's. A module does not always tell padding from an
/// array of chars, so a list may give these too.
std::vector<Field> FieldsWithPadding(const Parameter& parameter);

/// An --arg that ParseArgument accepts for the parameter.
std::string ExampleArgument(const Parameter& parameter);

}  // namespace clprintf2vk

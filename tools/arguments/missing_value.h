#pragma once

#include <string_view>

// What programs write in a cell in place of a number.

namespace clprintf2vk {

/// Such as NA, null, Err:502, or any cell that starts with #.
bool IsMissingValue(std::string_view cell);

/// Whether a word that starts with # is a spreadsheet's error, such as #N/A, #NV or #¡VALOR!.
bool IsErrorValue(std::string_view word);

/// Whether it is a word in capitals, as errors are in every language, but as #TODO is too.
bool MayBeErrorValue(std::string_view word);

}  // namespace clprintf2vk

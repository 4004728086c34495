#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "tools/arguments/array.h"

namespace clprintf2vk {

/// Gives the next 32 bits of a std::mt19937, whose sequence the C++ standard fixes.
using RandomWords = std::function<uint32_t()>;

/// Whether the text is "iota", "random" or "random:LOW,HIGH".
bool NamesGenerator(std::string_view text);

/// Sets every scalar of the array. Random ones are what NumPy's RandomState gives from the same
/// words: `uniform` for a float, and `randint` with 64 bits for an integer. Throws UsageError.
void Generate(std::string_view text, const RandomWords& random, Array& array);

}  // namespace clprintf2vk

#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "clprintf2vk/reflection.h"

// Which parameter a word of the command line is for. Each function throws UsageError.

namespace clprintf2vk {

/// The parameter that an index or a name stands for.
size_t FindParameter(std::string_view key, std::span<const Parameter> parameters);

/// "argument 1 (data)"
std::string LabelOf(size_t index, std::span<const Parameter> parameters);

/// The value for each parameter. A word NAME=VALUE or INDEX=VALUE goes to that parameter, and the
/// other words to those that are left, in order.
std::vector<std::string_view> AssignArguments(std::span<const std::string> words,
                                              std::span<const Parameter> parameters);

}  // namespace clprintf2vk

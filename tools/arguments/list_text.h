#pragma once

#include <string_view>
#include <vector>

namespace clprintf2vk {

std::string_view TrimBlanks(std::string_view text);

/// The items of a list, parted by commas outside parentheses. Braces only group, so they are
/// dropped: a struct's scalars are the same list however they nest. Throws UsageError.
std::vector<std::string_view> SplitList(std::string_view text);

}  // namespace clprintf2vk

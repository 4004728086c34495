#pragma once

#include <string_view>

namespace clprintf2vk {

/// Whether an object file that Clang has made defines the symbol.
bool DefinesSymbol(std::string_view object, std::string_view symbol);

}  // namespace clprintf2vk

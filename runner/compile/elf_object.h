#pragma once

#include <string>
#include <string_view>

// These take object files that Clang has made.

namespace clprintf2vk {

bool DefinesSymbol(std::string_view object, std::string_view symbol);

/// Lets two constructors take each other's turn before `main`, if the object has both.
void SwapConstructors(std::string& object, std::string_view one, std::string_view other);

}  // namespace clprintf2vk

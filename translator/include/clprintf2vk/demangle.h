#pragma once

#include <string>
#include <string_view>

namespace clprintf2vk {

/// A C++ kernel's name and parameters, a variable's full name, a SYCL kernel's type, or else the
/// name as it is.
std::string Demangle(const std::string& name);

/// Likewise without the parameters, as messages name a kernel.
std::string ShownName(const std::string& name);

/// The text without a bracketed part at its end.
std::string_view DropSuffix(std::string_view text, char open, char close);

}  // namespace clprintf2vk

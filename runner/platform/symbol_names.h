#pragma once

#include <array>
#include <string>

namespace clprintf2vk {

/// A C++ kernel's name and parameters, a SYCL kernel's type, or else the name as it is.
std::string Demangle(const std::string& name);

/// A name's spellings, from the most exact to the plainest.
using Spellings = std::array<std::string, 5>;
Spellings SpellingsOf(const std::string& name);

}  // namespace clprintf2vk

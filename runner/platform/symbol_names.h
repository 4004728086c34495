#pragma once

#include <array>
#include <string>

#include "clprintf2vk/demangle.h"

namespace clprintf2vk {

/// A name's spellings, from the most exact to the plainest.
using Spellings = std::array<std::string, 5>;
Spellings SpellingsOf(const std::string& name);

}  // namespace clprintf2vk

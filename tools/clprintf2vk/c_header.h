#pragma once

#include <string>
#include <string_view>

#include "clprintf2vk/translate.h"

namespace clprintf2vk::cli {

/// A header for C99 and C++ with the module and all that its kernels need at launch. Its names
/// start with `stem`, made into an identifier.
std::string WriteCHeader(const Translation& translation, std::string_view stem);

}  // namespace clprintf2vk::cli

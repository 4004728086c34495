#pragma once

#include "tools/arguments/array.h"

namespace clprintf2vk {

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";

/// Reads a NumPy file of any version, byte order and memory order. Booleans become u8, and a
/// complex number becomes two floats. Records keep the file's layout. Throws Error.
Array ParseNpy(std::string file);

std::string FormatNpy(const Array& array);

}  // namespace clprintf2vk

#pragma once

#include <string_view>

#include "tools/arguments/array.h"

namespace clprintf2vk {

/// Holds a buffer against what its parameter points to. Records are laid out as the kernel's struct
/// is, and values that the kernel would misread draw a warning. `text` is the argument as it was
/// typed. Throws Error if the kernel could not even tell where one record ends.
void FitPointee(Array& array, std::string_view text, const Parameter& parameter,
                const WarningCallback& warn);

}  // namespace clprintf2vk

#pragma once

#include <optional>
#include <string_view>

#include "tools/arguments/array.h"

namespace clprintf2vk {

/// What `struct` stands for in a buffer's argument: the struct that the parameter points to, or an
/// element that has padding, such as a vector of three.
std::optional<StructLayout> ElementOf(const Parameter& parameter);

/// Holds a buffer against what its parameter points to. Records are laid out as the kernel's struct
/// is, and values that the kernel would misread draw a warning. `text` is the argument as it was
/// typed. Throws Error if the kernel could not even tell where one record ends.
void FitPointee(Array& array, std::string_view text, const Parameter& parameter,
                const WarningCallback& warn);

}  // namespace clprintf2vk

#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "clprintf2vk/reflection.h"
#include "translator/reader/parameter_hints.h"
#include "translator/reader/types.h"

namespace clprintf2vk::reader {

/// The type's scalars, as the reflection lists them.
std::vector<Field> FieldsOf(const Type& type, bool is_unsigned);

/// The members of a struct that a buffer holds, without those that only pad it. No value if it is
/// very large, or has a scalar that no data file could hold. `align` is the buffer's stated one.
std::optional<StructLayout> LayoutOf(const Type& type, uint64_t align, TypeTable& types,
                                     ParameterHints& hints);

}  // namespace clprintf2vk::reader

#pragma once

#include "tools/arguments/array.h"

// Each function throws Error if a value does not fit its new type.

namespace clprintf2vk {

/// The same values, in elements like those of `model`. Numbers fill records, and records give
/// numbers, scalar by scalar.
Array Convert(Array from, const Array& model);

/// The same records with their columns at the offsets of `layout`, which has the same columns.
Array MoveColumns(const Array& from, Record layout);

}  // namespace clprintf2vk

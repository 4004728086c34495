#pragma once

#include <cstdint>
#include <vector>

#include "tools/arguments/array.h"

namespace clprintf2vk {

/// The array's shape as its file shows it, which for text is rows and columns.
std::vector<uint64_t> ShapeInFile(const Array& array);

/// Whether values keep their rows when they go from one shape to the other: one only splits or
/// joins the other's axes, or repeats it. [6], [2,3] and [4,3] agree with [2,3], and [3,2] does
/// not.
bool ShapesAgree(const std::vector<uint64_t>& a, const std::vector<uint64_t>& b);

}  // namespace clprintf2vk

#pragma once

#include <string>

#include "tools/arguments/array.h"

namespace clprintf2vk {

/// A flat JSON array of numbers, or of one object for each record. JSON has no number for inf or
/// nan, so those are strings.
std::string FormatJsonValues(const Array& array);

}  // namespace clprintf2vk

#pragma once

#include <string>
#include <string_view>

#include "clprintf2vk/reflection.h"

// A text member is a JSON string if it is valid UTF-8, and otherwise {"hex": "its bytes"}.

namespace clprintf2vk::metadata {

/// ToJson's document with no white space and no byte outside ASCII, so that it can be cut anywhere.
std::string ToCompactJson(const Reflection& reflection);

}  // namespace clprintf2vk::metadata

#pragma once

#include <string>
#include <string_view>

#include "clprintf2vk/reflection.h"

// A text member is a JSON string if it is valid UTF-8, and otherwise {"hex": "its bytes"}.

namespace clprintf2vk::metadata {

/// ToJson's document with no white space and no byte outside ASCII, so that it can be cut anywhere.
std::string ToCompactJson(const Reflection& reflection);

struct Versioned {
  Reflection reflection;
  uint32_t version = 0;  ///< Of the format that it was stored in.
};

/// FromJson, with the version.
Versioned ReadVersioned(std::string_view text);

}  // namespace clprintf2vk::metadata

#pragma once

#include <cstdlib>
#include <string>

namespace clprintf2vk {

/// The value of an environment variable. One that is empty counts as unset.
inline std::string VariableOr(const char* name, const std::string& fallback) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : fallback;
}

}  // namespace clprintf2vk

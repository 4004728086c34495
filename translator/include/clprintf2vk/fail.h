#pragma once

#include <fmt/core.h>

#include <utility>

#include "clprintf2vk/error.h"

namespace clprintf2vk {

/// Throws an Error with a formatted message. A program that includes this header links fmt.
template <typename... Args>
[[noreturn]] void Fail(ErrorCode code, fmt::format_string<Args...> format, Args&&... args) {
  throw Error(code, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace clprintf2vk

#pragma once

#include <fmt/core.h>

#include <utility>

#include "clprintf2vk/error.h"

namespace clprintf2vk {

template <typename... Args>
[[noreturn]] void Fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace clprintf2vk

#pragma once

#include <cerrno>
#include <string_view>
#include <system_error>

#include "clprintf2vk/fail.h"

namespace clprintf2vk {

/// Passes on the result of a system call, or throws Error if that is negative.
template <typename Result>
Result CheckSystem(Result result, std::string_view call) {
  if (result < 0)
    Fail(ErrorCode::kSystem, "{} failed: {}", call, std::generic_category().message(errno));
  return result;
}

}  // namespace clprintf2vk

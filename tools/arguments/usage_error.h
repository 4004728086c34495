#pragma once

#include "clprintf2vk/fail.h"

namespace clprintf2vk {

/// A failure that lies in the command line itself, and not in a file or a device.
class UsageError : public Error {
 public:
  explicit UsageError(const std::string& message) : Error(ErrorCode::kInvalidArgument, message) {}
};

template <typename... Args>
[[noreturn]] void FailUsage(fmt::format_string<Args...> format, Args&&... args) {
  throw UsageError(fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace clprintf2vk

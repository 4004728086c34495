#pragma once

#include "translator/error.h"

namespace clprintf2vk {

/// A failure that lies in the command line itself, and not in a file or a device.
class UsageError : public Error {
 public:
  using Error::Error;
};

template <typename... Args>
[[noreturn]] void FailUsage(fmt::format_string<Args...> format, Args&&... args) {
  throw UsageError(fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace clprintf2vk

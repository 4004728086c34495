#pragma once

#include <stdexcept>

namespace clprintf2vk {

/// Any failure that input or the environment can cause. `what()` is written for the user: it says
/// what went wrong, and any further lines, indented, say where and what to do.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace clprintf2vk

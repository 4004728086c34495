#pragma once

#include <chrono>

#include "runner/hosted/protocol.h"

namespace clprintf2vk::hosted {

/// Adds its own lifetime to a count of nanoseconds, if that is wanted.
class Timed {
 public:
  Timed(Board::Count& total, bool is_wanted) : total_(is_wanted ? &total : nullptr) {
    if (is_wanted) began_ = std::chrono::steady_clock::now();
  }
  Timed(const Timed&) = delete;
  Timed& operator=(const Timed&) = delete;
  ~Timed() {
    if (total_ != nullptr)
      *total_ += std::chrono::nanoseconds(std::chrono::steady_clock::now() - began_).count();
  }

 private:
  Board::Count* total_;
  std::chrono::steady_clock::time_point began_;
};

}  // namespace clprintf2vk::hosted

#pragma once

#include <chrono>
#include <utility>

#include "runner/runtime/ending.h"

namespace clprintf2vk::session {

class Stopwatch {
 public:
  runtime::Seconds Elapsed() const { return Clock::now() - start_; }

  /// Returns the seconds so far, and starts again.
  double Restart() {
    const Clock::time_point now = Clock::now();
    return runtime::Seconds(now - std::exchange(start_, now)).count();
  }

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point start_ = Clock::now();
};

}  // namespace clprintf2vk::session

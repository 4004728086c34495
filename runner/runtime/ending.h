#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <optional>
#include <string>

#include "clprintf2vk/error.h"

namespace clprintf2vk::runtime {

/// How the wait for a launch ended.
struct Ending {
  enum class Kind { kFinished, kTimedOut, kCancelled, kDeviceLost, kCrashed, kProcessEnded };

  Kind kind = Kind::kFinished;
  std::string detail{};  ///< The time allowed, the call that failed, or the signal.
};

/// Needs an ending other than kFinished.
ErrorCode CodeOf(const Ending& ending);

using Seconds = std::chrono::duration<double>;

/// Polled at this interval during a wait, which it ends by returning a value.
using StopPoll = std::function<std::optional<Ending>()>;
inline constexpr std::chrono::milliseconds kPollInterval{10};

std::optional<Ending> StopIfDue(const std::atomic<bool>* cancel, std::optional<Seconds> timeout,
                                Seconds waited);

}  // namespace clprintf2vk::runtime

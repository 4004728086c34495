#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <optional>

#include "clprintf2vk/error.h"

namespace clprintf2vk::hosted {

/// What became of a queued command. The other members are final once `has_ended` is true.
struct Outcome {
  std::atomic<bool> has_ended = false;
  std::optional<Error> failure{};
  /// For a timed mark, when the device reached it.
  std::chrono::steady_clock::time_point time{};
};

using Event = std::shared_ptr<const Outcome>;

}  // namespace clprintf2vk::hosted

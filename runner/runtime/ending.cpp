#include "runner/runtime/ending.h"

#include <fmt/core.h>

namespace clprintf2vk::runtime {

ErrorCode CodeOf(const Ending& ending) {
  switch (ending.kind) {
    case Ending::Kind::kTimedOut: return ErrorCode::kTimedOut;
    case Ending::Kind::kCancelled:
    case Ending::Kind::kProcessEnded: return ErrorCode::kCancelled;
    default: return ErrorCode::kDeviceLost;
  }
}

std::optional<Ending> StopIfDue(const std::atomic<bool>* cancel, std::optional<Seconds> timeout,
                                Seconds waited) {
  if (cancel != nullptr && *cancel) return Ending{Ending::Kind::kCancelled};
  if (!timeout || waited < *timeout) return std::nullopt;
  return Ending{Ending::Kind::kTimedOut, fmt::format("{} s", timeout->count())};
}

}  // namespace clprintf2vk::runtime

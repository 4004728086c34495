#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "runner/hosted/protocol.h"
#include "runner/runtime/launch_queue.h"

namespace clprintf2vk::hosted {

/// For all of a program's processes together.
inline constexpr uint64_t kMaxCapturedBytes = uint64_t{1} << 30;
inline constexpr uint64_t kMaxCapturedLaunches = 9999;

/// Saves the module and the buffers of a launch in a new folder under `root`, and gives all but the
/// kernel's id. The device must be idle. Gives no value for a launch that would pass a limit, and
/// throws Error if a file cannot be written.
std::optional<LaunchCaptured> Capture(const std::string& root, uint64_t number,
                                      const runtime::QueuedLaunch& launch,
                                      std::span<const uint32_t> module);

}  // namespace clprintf2vk::hosted

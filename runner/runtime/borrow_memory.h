#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "clprintf2vk/runtime.h"

namespace clprintf2vk::runtime {

/// A buffer that is the caller's own bytes, if the device can work in them. They must outlive every
/// command that uses it.
std::optional<DeviceBuffer> BorrowMemory(const Runtime& runtime, std::span<std::byte> bytes);

}  // namespace clprintf2vk::runtime

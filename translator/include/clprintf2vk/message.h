#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include "clprintf2vk/reflection.h"

namespace clprintf2vk {

/// A work-item's global id: x, y and z.
using WorkItem = std::array<uint64_t, 3>;

/// The output of one printf call. It is valid only during the callback that receives it.
struct Message {
  std::string_view text;              ///< The exact bytes, which may include NUL.
  std::optional<WorkItem> work_item;  ///< No value unless the run recorded work-items.
  const PrintSite* site = nullptr;    ///< The call's format, kernel and source line. Never null.
};

using MessageCallback = std::function<void(const Message&)>;

}  // namespace clprintf2vk

#pragma once

#include <cstdint>

namespace clprintf2vk {

/// The size of a strided copy.
struct Box {
  uint64_t row_bytes = 0;
  uint64_t rows = 1;
  uint64_t slices = 1;
};

/// Where a Box lies in a buffer or in the host's memory. A pitch of 0 leaves no gaps.
struct BoxPlace {
  uint64_t offset = 0;
  uint64_t row_pitch = 0;
  uint64_t slice_pitch = 0;
};

}  // namespace clprintf2vk

#pragma once

#include <cstdint>

// The registered numbers of the tools whose faults the reader mends.

namespace clprintf2vk::reader {

inline constexpr uint32_t kLlvmBackEnd = 43;

}  // namespace clprintf2vk::reader

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "clprintf2vk/image.h"

namespace clprintf2vk {

/// The bytes that a kernel's write_image leaves for `colour`: the bits of red, green, blue and
/// alpha, as the floats or integers that the format takes.
std::vector<std::byte> EncodeTexel(const std::array<uint32_t, 4>& colour,
                                   const ImageFormat& format);

}  // namespace clprintf2vk

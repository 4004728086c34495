#pragma once

#include <cstdint>
#include <string>

#include "clprintf2vk/image.h"

namespace clprintf2vk::runtime {

/// Throws Error, naming `argument`, unless a buffer of `size` bytes with this shape is an image of
/// this type.
void CheckImage(const std::string& argument, const ImageType& type, const ImageShape& shape,
                uint64_t size);

}  // namespace clprintf2vk::runtime

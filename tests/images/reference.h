#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "clprintf2vk/image.h"

// The OpenCL specification's chapter on image addressing and filtering, as plain C++. It shares no
// code and no table with the translator.

namespace clprintf2vk::test {

/// A double holds any channel exactly.
using Texel = std::array<double, 4>;

size_t TexelSize(ImageFormat format);
Texel Decode(ImageFormat format, const uint8_t* bytes);
/// Bits that belong to no channel become zero.
void Encode(ImageFormat format, const Texel& texel, uint8_t* bytes);

struct Picture {
  ImageFormat format;
  std::vector<int64_t> axes;  ///< The width, and the height and depth if it has them.
  int64_t layers = 0;         ///< Zero unless it is an array.
  std::vector<uint8_t> bytes{};

  size_t texel_count() const;
  /// The border's colour if the place is outside.
  Texel At(const std::array<int64_t, 3>& place, int64_t layer) const;
  /// The layer follows the axes. Without an addressing mode, the edge goes on.
  Texel Sample(const Sampler& sampler, const std::array<float, 4>& coordinates) const;
};

}  // namespace clprintf2vk::test

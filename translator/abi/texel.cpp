#include "clprintf2vk/texel.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "clprintf2vk/float_bits.h"
#include "translator/abi/image_formats.h"

namespace clprintf2vk {
namespace {

constexpr size_t kAlpha = 3;

int64_t Normalized(float value, float lowest, int64_t highest) {
  if (std::isnan(value)) return 0;
  return std::llrint(std::clamp(value, lowest, 1.0F) * static_cast<float>(highest));
}

float ToSrgb(float linear) {
  return linear < 0.0031308F ? 12.92F * linear : 1.055F * std::pow(linear, 1 / 2.4F) - 0.055F;
}

/// Only the lowest `width` bits of the result count.
uint64_t EncodeChannel(uint32_t bits, TypeRow::Encoding encoding, uint32_t width) {
  const auto real = std::bit_cast<float>(bits);
  const int64_t highest = (int64_t{1} << width) - 1;
  switch (encoding) {
    case TypeRow::Encoding::kUnorm: return Normalized(real, 0, highest);
    case TypeRow::Encoding::kSrgb: return Normalized(ToSrgb(real), 0, highest);
    case TypeRow::Encoding::kSnorm: return Normalized(real, -1, highest / 2);
    case TypeRow::Encoding::kHalf: return FloatBits(real, width);
    case TypeRow::Encoding::kFloat: return bits;
    case TypeRow::Encoding::kUnsigned: return std::min<int64_t>(bits, highest);
    case TypeRow::Encoding::kSigned:
      return std::clamp<int64_t>(std::bit_cast<int32_t>(bits), -highest / 2 - 1, highest / 2);
  }
  return 0;
}

}  // namespace

std::vector<std::byte> EncodeTexel(const std::array<uint32_t, 4>& colour,
                                   const ImageFormat& format) {
  const TypeRow& type = RowOf(format.type);
  const OrderRow& order = RowOf(format.order);
  std::vector<std::byte> texel(format.texel_bytes());
  if (type.is_packed()) {
    uint64_t packed = 0;
    for (size_t channel = 0; channel < colour.size(); ++channel) {
      const uint32_t width = type.packed_bits[channel];
      packed = packed << width | EncodeChannel(colour[channel], type.encoding, width);
    }
    std::memcpy(texel.data(), &packed, texel.size());
    return texel;
  }
  for (size_t i = 0; i < order.elements.size(); ++i) {
    if (order.elements[i] == 'x') continue;
    // Intensity and luminance take red.
    const size_t channel = std::string_view("rgbail").find(order.elements[i]);
    const uint64_t element =
        EncodeChannel(colour[channel > kAlpha ? 0 : channel],
                      order.is_srgb && channel != kAlpha ? TypeRow::Encoding::kSrgb : type.encoding,
                      type.bytes * 8);
    std::memcpy(&texel[i * type.bytes], &element, type.bytes);
  }
  return texel;
}

}  // namespace clprintf2vk

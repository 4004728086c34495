#include "tests/images/reference.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <type_traits>

namespace clprintf2vk::test {
namespace {

using enum ChannelOrder;
using enum ChannelType;
using Addressing = Sampler::Addressing;

constexpr int kIgnored = -1;

/// The component that each element in memory holds.
std::vector<int> Components(ChannelOrder order) {
  switch (order) {
    case kA: return {3};
    case kRx: return {0, kIgnored};
    case kRg: return {0, 1};
    case kRa: return {0, 3};
    case kRgx: return {0, 1, kIgnored};
    case kRgb:
    case ChannelOrder::kSrgb: return {0, 1, 2};
    case kRgbx:
    case kSrgbx: return {0, 1, 2, kIgnored};
    case kRgba:
    case kSrgba: return {0, 1, 2, 3};
    case kBgra:
    case kSbgra: return {2, 1, 0, 3};
    case kArgb: return {3, 0, 1, 2};
    case kAbgr: return {3, 2, 1, 0};
    default: return {0};
  }
}

bool IsSrgb(ChannelOrder order) { return order >= ChannelOrder::kSrgb && order <= kSbgra; }

struct BitField {
  int shift;
  int largest;
};

std::vector<BitField> PackedFields(ChannelType type) {
  switch (type) {
    case kUnorm565: return {{11, 31}, {5, 63}, {0, 31}};
    case kUnorm555: return {{10, 31}, {5, 31}, {0, 31}};
    case kUnorm101010: return {{20, 1023}, {10, 1023}, {0, 1023}};
    case kUnorm1010102: return {{22, 1023}, {12, 1023}, {2, 1023}, {0, 3}};
    default: return {};
  }
}

/// Calls `visit` with a value of the C++ type that stores an element.
template <typename Visit>
auto WithElement(ChannelType type, Visit visit) {
  switch (type) {
    case kSnorm8:
    case kSigned8: return visit(int8_t{});
    case kSnorm16:
    case kSigned16: return visit(int16_t{});
    case kSigned32: return visit(int32_t{});
    case kUnorm8:
    case kUnsigned8: return visit(uint8_t{});
    case kUnorm101010:
    case kUnorm1010102:
    case kUnsigned32: return visit(uint32_t{});
    case kHalf: return visit(_Float16{});
    case kFloat: return visit(float{});
    default: return visit(uint16_t{});
  }
}

size_t ElementSize(ChannelType type) {
  return WithElement(type, [](auto element) { return sizeof element; });
}

double LoadElement(ChannelType type, const uint8_t* bytes) {
  return WithElement(type, [&](auto element) {
    std::memcpy(&element, bytes, sizeof element);
    return static_cast<double>(element);
  });
}

void StoreElement(ChannelType type, double value, uint8_t* bytes) {
  WithElement(type, [&]<typename T>(T) {
    if constexpr (std::is_integral_v<T>)
      value =
          std::clamp<double>(value, std::numeric_limits<T>::min(), std::numeric_limits<T>::max());
    const auto element = static_cast<T>(value);
    std::memcpy(bytes, &element, sizeof element);
  });
}

/// The stored number that stands for 1, or 0 if the type is not normalized.
int Scale(ChannelType type) {
  return type == kUnorm8    ? 255
         : type == kUnorm16 ? 65535
         : type == kSnorm8  ? 127
         : type == kSnorm16 ? 32767
                            : 0;
}

double Quantize(double value, int scale) {
  return std::isnan(value) ? 0
                           : std::nearbyint(static_cast<float>(value) * static_cast<float>(scale));
}

Texel Border(ChannelOrder order) {
  const bool is_opaque = order == kR || order == kRg || order == kRgb || order == kLuminance ||
                         order == ChannelOrder::kSrgb || order == kDepth;
  return {0, 0, 0, is_opaque ? 1.0 : 0.0};
}

/// The two texels along an axis, and the second one's weight.
struct Span {
  int64_t first = 0;
  int64_t second = 0;
  double weight = 0;
};

Span Locate(const Sampler& sampler, float s, int64_t size) {
  const auto w = static_cast<float>(size);
  float u = sampler.normalized ? s * w : s;
  if (sampler.addressing == Addressing::kRepeat) u = (s - std::floor(s)) * w;
  if (sampler.addressing == Addressing::kMirroredRepeat)
    u = std::fabs(s - 2 * std::rint(s / 2)) * w;
  if (sampler.linear) u -= 0.5F;
  const auto address = [&](int64_t i) -> int64_t {
    if (sampler.addressing == Addressing::kRepeat) return (i + size) % size;
    if (sampler.addressing == Addressing::kClamp) return std::clamp<int64_t>(i, -1, size);
    return std::clamp<int64_t>(i, 0, size - 1);
  };
  const auto i = static_cast<int64_t>(std::clamp(std::floor(u), -1e15F, 1e15F));
  return {address(i), address(i + 1), sampler.linear ? u - std::floor(u) : 0};
}

}  // namespace

size_t TexelSize(ImageFormat format) {
  return ElementSize(format.type) *
         (PackedFields(format.type).empty() ? Components(format.order).size() : 1);
}

Texel Decode(ImageFormat format, const uint8_t* bytes) {
  Texel texel = {0, 0, 0, 1};
  if (const std::vector<BitField> fields = PackedFields(format.type); !fields.empty()) {
    const auto packed = static_cast<uint32_t>(LoadElement(format.type, bytes));
    for (size_t i = 0; i < fields.size(); ++i)
      texel[i] =
          static_cast<double>(packed >> fields[i].shift & fields[i].largest) / fields[i].largest;
    return texel;
  }
  for (const int component : Components(format.order)) {
    double value = LoadElement(format.type, bytes);
    bytes += ElementSize(format.type);
    if (Scale(format.type) != 0) value = std::max(value / Scale(format.type), -1.0);
    if (IsSrgb(format.order) && component != 3)
      value = value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4);
    if (component != kIgnored) texel[component] = value;
  }
  if (format.order == kLuminance) return {texel[0], texel[0], texel[0], 1};
  if (format.order == kIntensity) texel.fill(texel[0]);
  return texel;
}

void Encode(ImageFormat format, const Texel& texel, uint8_t* bytes) {
  if (const std::vector<BitField> fields = PackedFields(format.type); !fields.empty()) {
    double packed = 0;
    for (size_t i = 0; i < fields.size(); ++i) {
      const double stored =
          std::clamp<double>(Quantize(texel[i], fields[i].largest), 0, fields[i].largest);
      packed += std::ldexp(stored, fields[i].shift);
    }
    return StoreElement(format.type, packed, bytes);
  }
  for (const int component : Components(format.order)) {
    double value = component == kIgnored ? 0 : texel[component];
    if (IsSrgb(format.order) && component != 3)
      value = value < 0.0031308 ? value * 12.92 : 1.055 * std::pow(value, 1 / 2.4) - 0.055;
    if (Scale(format.type) != 0) value = Quantize(value, Scale(format.type));
    StoreElement(format.type, value, bytes);
    bytes += ElementSize(format.type);
  }
}

size_t Picture::texel_count() const {
  int64_t count = std::max<int64_t>(layers, 1);
  for (const int64_t extent : axes) count *= extent;
  return count;
}

Texel Picture::At(const std::array<int64_t, 3>& place, int64_t layer) const {
  int64_t index = layer;
  for (size_t axis = axes.size(); axis-- > 0;) {
    if (place[axis] < 0 || place[axis] >= axes[axis]) return Border(format.order);
    index = index * axes[axis] + place[axis];
  }
  return Decode(format, &bytes.at(index * TexelSize(format)));
}

Texel Picture::Sample(const Sampler& sampler, const std::array<float, 4>& coordinates) const {
  const auto last_layer = static_cast<float>(std::max<int64_t>(layers - 1, 0));
  const auto layer =
      static_cast<int64_t>(std::clamp(std::rint(coordinates[axes.size()]), 0.0F, last_layer));
  std::array<Span, 3> spans;
  for (size_t axis = 0; axis < axes.size(); ++axis)
    spans[axis] = Locate(sampler, coordinates[axis], axes[axis]);
  if (!sampler.linear) return At({spans[0].first, spans[1].first, spans[2].first}, layer);

  Texel sum{};
  for (size_t corner = 0; corner < size_t{1} << axes.size(); ++corner) {
    std::array<int64_t, 3> place{};
    double weight = 1;
    for (size_t axis = 0; axis < axes.size(); ++axis) {
      const bool is_second = (corner >> axis & 1) != 0;
      place[axis] = is_second ? spans[axis].second : spans[axis].first;
      weight *= is_second ? spans[axis].weight : 1 - spans[axis].weight;
    }
    const Texel texel = At(place, layer);
    for (size_t i = 0; i < sum.size(); ++i) sum[i] += weight * texel[i];
  }
  return sum;
}

}  // namespace clprintf2vk::test

#include "translator/abi/image_formats.h"

#include <fmt/core.h>

namespace clprintf2vk {

std::string_view NameOf(ChannelOrder order) {
  return static_cast<size_t>(order) < kOrderRows.size() ? RowOf(order).name : "";
}

std::string_view NameOf(ChannelType type) {
  return static_cast<size_t>(type) < kTypeRows.size() ? RowOf(type).name : "";
}

bool ImageFormat::is_valid() const {
  using enum ChannelOrder;
  if (NameOf(order).empty() || NameOf(type).empty()) return false;
  if (type == ChannelType::kUnorm1010102) return order == kRgba;
  if (RowOf(type).is_packed()) return order == kRgb || order == kRgbx;
  if (RowOf(order).is_srgb) return type == ChannelType::kUnorm8;
  if (order == kDepth) return type == ChannelType::kUnorm16 || type == ChannelType::kFloat;
  return (order != kIntensity && order != kLuminance) || texels() == TexelKind::kFloat;
}

uint32_t ImageFormat::elements() const {
  return RowOf(type).is_packed() ? 1 : static_cast<uint32_t>(RowOf(order).elements.size());
}

uint32_t ImageFormat::element_bytes() const { return RowOf(type).bytes; }

TexelKind ImageFormat::texels() const {
  switch (RowOf(type).encoding) {
    case TypeRow::Encoding::kSigned: return TexelKind::kSigned;
    case TypeRow::Encoding::kUnsigned: return TexelKind::kUnsigned;
    default: return TexelKind::kFloat;
  }
}

bool ImageFormat::Suits(TexelKind wanted) const {
  if (wanted == TexelKind::kInteger) return texels() != TexelKind::kFloat;
  return wanted == TexelKind::kAny || wanted == texels();
}

std::string ImageFormat::name() const { return fmt::format("{} {}", NameOf(order), NameOf(type)); }

std::array<uint32_t, 3> ImageType::Extents(const ImageShape& shape) const {
  std::array<uint32_t, 3> extents = {shape.width, axes() > 1 ? shape.height : 1,
                                     axes() > 2 ? shape.depth : 1};
  if (is_arrayed) extents.at(axes()) = shape.layers;
  return extents;
}

}  // namespace clprintf2vk

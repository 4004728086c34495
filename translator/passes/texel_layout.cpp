#include "translator/passes/texel_layout.h"

#include <functional>
#include <string_view>

#include "translator/abi/image_formats.h"

namespace clprintf2vk::images {
namespace {

using ir::Builder;
using ir::Value;

/// A column of a table of up to 32 rows, at the row `index`. It takes a shift for each of its bits,
/// where a choice among the rows would take a test for each row.
Value LookUp(Builder& b, const auto& rows, Value index, const auto& column) {
  std::array<uint32_t, 8> planes{};
  for (size_t row = 0; row < rows.size(); ++row) {
    const auto cell = static_cast<uint32_t>(column(rows[row]));
    for (size_t bit = 0; bit < planes.size(); ++bit) planes[bit] |= (cell >> bit & 1) << row;
  }
  Value found = b.U32(0);
  for (uint32_t bit = 0; bit < planes.size(); ++bit) {
    if (planes[bit] != 0)
      found = b.Or(found, b.Shl(b.And(b.LShr(b.U32(planes[bit]), index), 1), bit));
  }
  return found;
}

Value OfOrder(Builder& b, Value format, const auto& column) {
  return LookUp(b, kOrderRows, b.And(format, 31), column);
}

Value OfType(Builder& b, Value format, const auto& column) {
  return LookUp(b, kTypeRows, b.And(b.LShr(format, ImageFormat::kTypeShift), 31), column);
}

/// The place, counted from 1, of the first element that is one of `letters`, or 0 if none is.
Value FindElement(Builder& b, Value format, std::string_view letters) {
  return OfOrder(b, format,
                 [&](const OrderRow& row) { return row.elements.find_first_of(letters) + 1; });
}

uint32_t PackedOffset(const TypeRow& row, size_t channel) {
  uint32_t offset = 0;
  for (size_t i = channel + 1; i < row.packed_bits.size(); ++i) offset += row.packed_bits[i];
  return offset;
}

}  // namespace

TexelLayout LayOutTexel(Builder& b, Value format) {
  // The elements that each channel is read from, and those that it is written to.
  constexpr std::string_view kSources[] = {"ril", "gil", "bil", "ai"};
  constexpr std::string_view kTargets[] = {"ril", "g", "b", "a"};
  Value is_packed = b.Ne(OfType(b, format, std::mem_fn(&TypeRow::is_packed)), 0);
  Value is_srgb = b.Ne(OfOrder(b, format, std::mem_fn(&OrderRow::is_srgb)), 0);
  Value encoding = OfType(b, format, std::mem_fn(&TypeRow::encoding));
  Value element_bytes = OfType(b, format, std::mem_fn(&TypeRow::bytes));
  Value element_bits = b.Shl(element_bytes, 3);
  Value elements = OfOrder(b, format, [](const OrderRow& row) { return row.elements.size(); });

  TexelLayout layout{.bytes = b.Select(is_packed, element_bytes, b.Mul(element_bytes, elements)),
                     .has_clear_border = b.Ne(FindElement(b, format, "x"), 0)};
  for (size_t i = 0; i < layout.channels.size(); ++i) {
    Value source = FindElement(b, format, kSources[i]);
    Value packed_offset =
        OfType(b, format, [&](const TypeRow& row) { return PackedOffset(row, i); });
    Value packed_width = OfType(b, format, [&](const TypeRow& row) { return row.packed_bits[i]; });
    Value width = b.Select(is_packed, packed_width, element_bits);
    Value is_read = b.Ne(source, 0);
    Value is_written = b.Ne(FindElement(b, format, kTargets[i]), 0);
    Value offset = b.Select(is_packed, packed_offset, b.Mul(b.Sub(source, 1), element_bits));
    Value is_curved = b.And(is_srgb, b.Bool(kTargets[i] != "a"));
    layout.channels[i] = {
        b.Select(is_read, offset, b.U32(0)), b.Select(is_read, width, b.U32(0)),
        b.Select(is_written, width, b.U32(0)),
        b.Select(is_curved, b.U32(static_cast<uint32_t>(TypeRow::Encoding::kSrgb)), encoding)};
  }
  return layout;
}

Value FormatSuits(Builder& b, Value format, TexelKind texels) {
  return b.Ne(OfType(b, format,
                     [&](const TypeRow& row) {
                       const auto type = static_cast<ChannelType>(&row - kTypeRows.data());
                       return ImageFormat{.type = type}.Suits(texels);
                     }),
              0);
}

}  // namespace clprintf2vk::images

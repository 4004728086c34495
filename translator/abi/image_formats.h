#pragma once

#include <array>
#include <string_view>

#include "clprintf2vk/image.h"

// What each channel order and type means, for the host and for the code that is made for kernels.

namespace clprintf2vk {

struct OrderRow {
  std::string_view name;
  /// A letter for each element. The intensity 'i' is all four components, the luminance 'l' is the
  /// three colours, and 'x' is none.
  std::string_view elements;
  bool is_srgb = false;
};

/// By ChannelOrder.
inline constexpr std::array<OrderRow, 20> kOrderRows = {{
    {"r", "r"},
    {"a", "a"},
    {"rg", "rg"},
    {"ra", "ra"},
    {"rgb", "rgb"},
    {"rgba", "rgba"},
    {"bgra", "bgra"},
    {"argb", "argb"},
    {"intensity", "i"},
    {"luminance", "l"},
    {"rx", "rx"},
    {"rgx", "rgx"},
    {"rgbx", "rgbx"},
    {"depth", "r"},
    {},
    {"srgb", "rgb", true},
    {"srgbx", "rgbx", true},
    {"srgba", "rgba", true},
    {"sbgra", "bgra", true},
    {"abgr", "abgr"},
}};

struct TypeRow {
  /// shaders/library/texels.glsl has the same numbers. kSrgb comes of the order, and is in no row.
  enum class Encoding : uint32_t { kUnorm, kSnorm, kHalf, kFloat, kSigned, kUnsigned, kSrgb };

  std::string_view name;
  uint32_t bytes = 0;
  Encoding encoding = Encoding::kUnorm;
  /// For a packed type, the widths of red, green, blue and alpha, from the highest bits down.
  std::array<uint32_t, 4> packed_bits{};

  constexpr bool is_packed() const { return packed_bits[0] != 0; }
};

/// By ChannelType.
inline constexpr std::array<TypeRow, 17> kTypeRows = {{
    {"snorm8", 1, TypeRow::Encoding::kSnorm},
    {"snorm16", 2, TypeRow::Encoding::kSnorm},
    {"unorm8", 1},
    {"unorm16", 2},
    {"unorm565", 2, TypeRow::Encoding::kUnorm, {5, 6, 5, 0}},
    {"unorm555", 2, TypeRow::Encoding::kUnorm, {5, 5, 5, 0}},
    {"unorm101010", 4, TypeRow::Encoding::kUnorm, {10, 10, 10, 0}},
    {"signed8", 1, TypeRow::Encoding::kSigned},
    {"signed16", 2, TypeRow::Encoding::kSigned},
    {"signed32", 4, TypeRow::Encoding::kSigned},
    {"unsigned8", 1, TypeRow::Encoding::kUnsigned},
    {"unsigned16", 2, TypeRow::Encoding::kUnsigned},
    {"unsigned32", 4, TypeRow::Encoding::kUnsigned},
    {"half", 2, TypeRow::Encoding::kHalf},
    {"float", 4, TypeRow::Encoding::kFloat},
    {},
    {"unorm1010102", 4, TypeRow::Encoding::kUnorm, {10, 10, 10, 2}},
}};

constexpr const OrderRow& RowOf(ChannelOrder order) {
  return kOrderRows.at(static_cast<size_t>(order));
}
constexpr const TypeRow& RowOf(ChannelType type) { return kTypeRows.at(static_cast<size_t>(type)); }

}  // namespace clprintf2vk

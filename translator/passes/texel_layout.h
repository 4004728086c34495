#pragma once

#include <array>

#include "translator/ir/builder.h"

namespace clprintf2vk::images {

/// What a format means, as 32-bit values that a driver folds once it has specialized the format.
struct TexelLayout {
  /// Where red, green, blue or alpha lies, in bits. A width of zero means that it is not stored.
  struct Channel {
    ir::Value offset = nullptr;
    ir::Value read_width = nullptr;
    ir::Value write_width = nullptr;  ///< Of channels that share their bits, only red is written.
    ir::Value encoding = nullptr;     ///< A TypeRow::Encoding.
  };

  std::array<Channel, 4> channels;
  ir::Value bytes = nullptr;
  ir::Value has_clear_border =
      nullptr;  ///< A bool: the border's alpha is 0, though none is stored.
};

/// `format` is an ImageFormat::bits. This adds no blocks.
TexelLayout LayOutTexel(ir::Builder& builder, ir::Value format);

/// Whether ImageFormat::Suits holds.
ir::Value FormatSuits(ir::Builder& builder, ir::Value format, TexelKind texels);

}  // namespace clprintf2vk::images

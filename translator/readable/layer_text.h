#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "translator/spirv/editor.h"

namespace clprintf2vk {

/// The largest width or precision that a conversion may have in a message.
inline constexpr int32_t kMaxLayerField = 800;

/// One DebugPrintf instruction.
struct LayerMessage {
  std::string format;
  std::vector<spirv::Id> operands;

  bool operator==(const LayerMessage&) const = default;
};

/// Text and conversions for a stock validation layer to show.
class LayerText {
 public:
  LayerText() = default;
  explicit LayerText(std::string_view text) { Add(text); }

  /// Any bytes. NUL and bytes that are not UTF-8 are shown as `\xNN`.
  LayerText& Add(std::string_view text);
  /// A conversion that every layer reads, whose width and precision come to `field`.
  LayerText& Add(std::string conversion, spirv::Id operand, int32_t field = 0);
  LayerText& Add(const LayerText& text);

  bool has_escapes() const { return has_escapes_; }

  /// As few messages as the layers' limits and parsing faults allow, and none for empty text.
  std::vector<LayerMessage> ToMessages(spirv::Editor& module) const;

 private:
  struct Piece {
    std::string text;
    spirv::Id operand = 0;  ///< Set for a conversion.
    int32_t field = 0;
  };
  std::vector<Piece> pieces_;
  bool has_escapes_ = false;
};

}  // namespace clprintf2vk

#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "translator/spirv/code.h"

// The layer cuts a format after each conversion and hands the substrings to the host's snprintf. So
// C's flags work, and so does `%c`, if a vector of no size ends the substring: the layer takes the
// `v.` out of `%v.c`. It keeps each substring's text up to a NUL, so a zero makes `%c` and all
// after it vanish.
//
// Layers from 1.4.309 first check the format, and drop a call that has any of this. The check
// passes over the character after a conversion, so such a conversion must come straight after a
// plain one.

namespace clprintf2vk {

/// The largest width or precision that a conversion may have in a message.
inline constexpr int32_t kMaxLayerField = 800;

/// One DebugPrintf instruction.
struct LayerMessage {
  std::string format;
  std::vector<spirv::Id> operands;

  bool operator==(const LayerMessage&) const = default;
};

struct LayerConversion {
  enum class Operand { kWord, kFloat, kWordPair };

  std::string format;
  Operand operand = Operand::kWord;
  size_t max_bytes = 0;  ///< Roughly: a float's whole digits do not count.
  bool is_plain = true;  ///< The layer documents it, and its check accepts it.
};

/// Prints its operand as a character, then `rest`, which must have no letter and no `%`. A zero
/// prints neither.
LayerConversion CharacterConversion(std::string_view rest = {});

/// Text and conversions for a stock validation layer to show.
class LayerText {
 public:
  LayerText() = default;
  explicit LayerText(std::string_view text) { Add(text); }

  /// UTF-8 without NUL.
  LayerText& Add(std::string_view text);
  /// `word` holds a float's bits, and the low half of a pair. It must not be a parameter, because
  /// layers from 1.4.309 look operands up among the function's results.
  LayerText& Add(LayerConversion conversion, spirv::CodeValue word, spirv::CodeValue high = {});
  LayerText& Add(const LayerText& text);

  /// The words of all the operands, in order.
  std::vector<spirv::CodeValue>& words() { return words_; }

  /// As few messages as the layers' limits allow, and none for empty text. With `plain_only`, text
  /// that a layer would misread ends a message, where it is otherwise passed as a character.
  std::vector<LayerMessage> ToMessages(spirv::Code& code, bool plain_only) const;

 private:
  struct Segment {
    std::string text;
    LayerConversion conversion;  ///< After the text. The last segment has none.
  };
  std::vector<Segment> segments_ = std::vector<Segment>(1);
  std::vector<spirv::CodeValue> words_;
};

}  // namespace clprintf2vk

#include "translator/readable/layer_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "translator/format/escape.h"

namespace clprintf2vk {
namespace {

using Operand = LayerConversion::Operand;

/// Layer 1.3.239 garbles a substring of 1024 bytes. This leaves room for the digits of any float.
constexpr size_t kMaxMessageBytes = 900;
/// Layers from 1.4.309 pass each word to a function, and SPIR-V allows 255 parameters.
constexpr size_t kMaxMessageWords = 240;

class MessageSplitter {
 public:
  MessageSplitter(spirv::Editor& module, bool plain_only)
      : module_(module), plain_only_(plain_only) {}

  void AddText(std::string_view text) {
    while (!text.empty()) {
      if (bytes_ >= kMaxMessageBytes || (plain_only_ && LooksWide(text))) EndMessage();
      const std::string_view character = text.substr(0, Utf8Length(text));
      if (LooksWide(text)) {
        AddConversion(CharacterConversion(), module_.Uint(character[0]));
      } else {
        // The check would pass over the first half of a `%%`, and refuse the second.
        if (character == "%" && hides_next_) AddEmptyConversion();
        message_.format += character == "%" ? "%%" : character;
        bytes_ += character.size();
        after_conversion_ = hides_next_ = false;
      }
      text.remove_prefix(character.size());
    }
  }

  void AddConversion(const LayerConversion& conversion, spirv::Id operand) {
    // There must be room for a pair, and for an empty conversion on each side of it.
    if (bytes_ + conversion.max_bytes > kMaxMessageBytes || words_ + 4 > kMaxMessageWords)
      EndMessage();
    if (!conversion.is_plain && !hides_next_) AddEmptyConversion();
    Append(conversion, operand);
  }

  std::vector<LayerMessage> Finish() {
    EndMessage();
    return std::move(messages_);
  }

 private:
  /// Every layer takes a conversion followed by `l` for a 64-bit one, and 1.3.239 finds those even
  /// after a `%%`.
  bool LooksWide(std::string_view text) const {
    if (after_conversion_) return text[0] == 'l';
    return message_.format.ends_with('%') &&
           (text.starts_with("ul") || text.starts_with("lu") || text.starts_with("lx"));
  }

  void AddEmptyConversion() { Append({.format = "%.0u"}, module_.Uint(0)); }

  void Append(const LayerConversion& conversion, spirv::Id operand) {
    message_.format += conversion.format;
    message_.operands.push_back(operand);
    bytes_ += conversion.max_bytes;
    words_ += conversion.operand == Operand::kWordPair ? 2 : 1;
    after_conversion_ = true;
    hides_next_ = !hides_next_;
  }

  void EndMessage() {
    if (!message_.format.empty()) messages_.push_back(std::exchange(message_, {}));
    bytes_ = words_ = 0;
    after_conversion_ = hides_next_ = false;
  }

  spirv::Editor& module_;
  bool plain_only_;
  std::vector<LayerMessage> messages_;
  LayerMessage message_;
  size_t bytes_ = 0;
  size_t words_ = 0;
  bool after_conversion_ = false;
  bool hides_next_ = false;  ///< The layer's check will pass over the next character.
};

}  // namespace

LayerConversion CharacterConversion(std::string_view rest) {
  const std::string format = fmt::format("%c{}", rest);
  return {.format = format.substr(0, format.size() - 1) + "v." + format.back(),
          .max_bytes = 1 + rest.size(),
          .is_plain = false};
}

LayerText& LayerText::Add(std::string_view text) {
  segments_.back().text += text;
  return *this;
}

LayerText& LayerText::Add(LayerConversion conversion, spirv::CodeValue word,
                          spirv::CodeValue high) {
  words_.push_back(word);
  if (conversion.operand == Operand::kWordPair) words_.push_back(high);
  segments_.back().conversion = std::move(conversion);
  segments_.emplace_back();
  return *this;
}

LayerText& LayerText::Add(const LayerText& text) {
  segments_.back().text += text.segments_[0].text;
  segments_.back().conversion = text.segments_[0].conversion;
  segments_.insert(segments_.end(), text.segments_.begin() + 1, text.segments_.end());
  words_.insert(words_.end(), text.words_.begin(), text.words_.end());
  return *this;
}

std::vector<LayerMessage> LayerText::ToMessages(spirv::Code& code, bool plain_only) const {
  MessageSplitter splitter(code.module(), plain_only);
  auto next = words_.begin();
  for (const Segment& segment : segments_) {
    splitter.AddText(segment.text);
    if (segment.conversion.format.empty()) break;
    const spirv::CodeValue word = *next++;
    spirv::Id operand = word.id;
    if (segment.conversion.operand == Operand::kFloat) operand = code.AsFloat(word);
    if (segment.conversion.operand == Operand::kWordPair) operand = code.Join(word, *next++).id;
    splitter.AddConversion(segment.conversion, operand);
  }
  return splitter.Finish();
}

}  // namespace clprintf2vk

#include "translator/readable/layer_text.h"

#include <fmt/core.h>

#include <utility>

#include "translator/format/escape.h"

namespace clprintf2vk {
namespace {

/// Layer 1.3.239 garbles a piece of 1024 bytes. This leaves room for the digits of any float.
constexpr size_t kMaxMessageBytes = 900;
/// lavapipe takes seconds to compile a call with a hundred.
constexpr size_t kMaxOperands = 64;

class MessageSplitter {
 public:
  explicit MessageSplitter(spirv::Editor& module) : module_(module) {}

  void AddText(std::string_view text) {
    while (!text.empty()) {
      // Every layer takes a conversion followed by `l` for a 64-bit one, and 1.3.239 finds those
      // even after a `%%`.
      const bool looks_wide =
          after_conversion_
              ? text[0] == 'l'
              : message_.format.ends_with('%') &&
                    (text.starts_with("ul") || text.starts_with("lu") || text.starts_with("lx"));
      if (looks_wide || bytes_ >= kMaxMessageBytes) EndMessage();
      if (text[0] == '%') {
        while (hides_next_) AddConversion("%.0u", module_.Uint(0), 0);
        message_.format += '%';
      }
      const size_t length = Utf8Length(text);
      message_.format += text.substr(0, length);
      text.remove_prefix(length);
      bytes_ += length;
      after_conversion_ = hides_next_ = false;
    }
  }

  void AddConversion(std::string_view conversion, spirv::Id operand, size_t field) {
    const size_t bytes = conversion.size() + field;
    if (bytes_ + bytes > kMaxMessageBytes || message_.operands.size() == kMaxOperands) EndMessage();
    message_.format += conversion;
    message_.operands.push_back(operand);
    bytes_ += bytes;
    after_conversion_ = true;
    hides_next_ = !hides_next_;
  }

  std::vector<LayerMessage> Finish() {
    EndMessage();
    return std::move(messages_);
  }

 private:
  void EndMessage() {
    if (!message_.format.empty()) messages_.push_back(std::exchange(message_, {}));
    bytes_ = 0;
    after_conversion_ = hides_next_ = false;
  }

  spirv::Editor& module_;
  std::vector<LayerMessage> messages_;
  LayerMessage message_;
  size_t bytes_ = 0;
  bool after_conversion_ = false;
  /// From 1.4.309 the layer's format check skips the character after a conversion. If that starts
  /// another conversion, it only warns and the text is right. If it starts a `%%`, the call is
  /// dropped, so a conversion that prints nothing goes between.
  bool hides_next_ = false;
};

}  // namespace

LayerText& LayerText::Add(std::string_view text) {
  if (text.empty()) return *this;
  if (pieces_.empty() || pieces_.back().operand != 0) pieces_.emplace_back();
  std::string& shown = pieces_.back().text;
  while (!text.empty()) {
    const size_t length = text[0] == '\0' ? 0 : Utf8Length(text);
    if (length == 0) {
      shown += fmt::format("\\x{:02x}", static_cast<uint8_t>(text[0]));
      has_escapes_ = true;
    }
    shown += text.substr(0, length);
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return *this;
}

LayerText& LayerText::Add(std::string conversion, spirv::Id operand, int32_t field) {
  pieces_.push_back({std::move(conversion), operand, field});
  return *this;
}

LayerText& LayerText::Add(const LayerText& text) {
  for (const Piece& piece : text.pieces_) {
    if (piece.operand == 0 && !pieces_.empty() && pieces_.back().operand == 0) {
      pieces_.back().text += piece.text;
    } else {
      pieces_.push_back(piece);
    }
  }
  has_escapes_ |= text.has_escapes_;
  return *this;
}

std::vector<LayerMessage> LayerText::ToMessages(spirv::Editor& module) const {
  MessageSplitter splitter(module);
  for (const Piece& piece : pieces_) {
    if (piece.operand == 0) {
      splitter.AddText(piece.text);
    } else {
      splitter.AddConversion(piece.text, piece.operand, piece.field);
    }
  }
  return splitter.Finish();
}

}  // namespace clprintf2vk

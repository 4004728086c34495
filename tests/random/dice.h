#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <random>
#include <string>
#include <string_view>

namespace clprintf2vk::test {

/// Random choices that are the same with every standard library, as its distributions are not.
class Dice {
 public:
  explicit Dice(uint64_t seed) : engine_(seed) {}

  uint64_t Bits() { return engine_(); }
  unsigned Below(size_t count) { return static_cast<unsigned>(engine_() % count); }
  unsigned Between(unsigned low, unsigned high) { return low + Below(high - low + 1); }
  bool Percent(unsigned chance) { return Below(100) < chance; }

  template <typename Range>
  const auto& From(const Range& choices) {
    return choices[Below(std::size(choices))];
  }
  std::string OneOf(std::initializer_list<std::string_view> choices) {
    return std::string(choices.begin()[Below(choices.size())]);
  }

 private:
  std::mt19937_64 engine_;
};

/// Text or a number.
struct Piece {
  Piece(std::string value) : text(std::move(value)) {}
  Piece(const char* value) : text(value) {}
  Piece(unsigned value) : text(std::to_string(value)) {}
  std::string text;
};

/// Replaces $0 to $9. Unlike a call's arguments, a braced list is evaluated from left to right, so
/// pieces that roll the dice give the same text with every compiler.
inline std::string Fill(std::string_view pattern, std::initializer_list<Piece> pieces) {
  std::string text;
  for (size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] == '$') {
      text += pieces.begin()[pattern[++i] - '0'].text;
    } else {
      text += pattern[i];
    }
  }
  return text;
}

}  // namespace clprintf2vk::test

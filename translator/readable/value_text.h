#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "translator/format/format.h"
#include "translator/readable/layer_text.h"

namespace clprintf2vk {

/// Long numbers are handled in groups of this many digits. Three operands can count its zeros.
inline constexpr uint32_t kGroupDigits = 7;

/// The base of an integer conversion's letter.
uint32_t BaseOf(char letter);

/// How many digits a value has, which is 0 for zero and at most `most`.
spirv::CodeValue CountDigits(spirv::CodeValue value, uint32_t most, uint32_t base = 10);

/// Divides a 64-bit value in place by a constant below 2^24, and returns the remainder.
spirv::CodeValue DivideWide(spirv::CodeValue::Wide& value, uint32_t divisor);

/// Part of one value's text, which operands alone decide, so that it needs no branch.
class ValueText {
 public:
  const LayerText& shown() const { return text_; }

  /// Zero adds nothing.
  void AddCharacter(spirv::CodeValue character);
  void AddIf(spirv::CodeValue condition, std::string_view text);
  void AddRepeated(char character, spirv::CodeValue count, uint32_t most);
  /// Up to `most` digits without leading zeros, so zero adds nothing.
  void AddDigits(spirv::CodeValue value, uint32_t most, char letter = 'u');
  /// `count` digits, with leading zeros.
  void AddGroup(spirv::CodeValue value, spirv::CodeValue count, uint32_t most, char letter = 'u');
  /// `length` is called only if the text is padded.
  void Add(const LayerText& text, std::function<spirv::CodeValue()> length);

  /// This text after `prefix`, brought up to the spelling's width. The `0` flag applies only where
  /// `takes_zeros` is true, or everywhere if it is unset.
  LayerText Pad(const Spelling& spelling, const ValueText& prefix = {},
                spirv::CodeValue takes_zeros = {}) const;

 private:
  LayerText text_;
  std::vector<std::function<spirv::CodeValue()>> lengths_;
};

/// The sign that the spelling's flags ask for.
ValueText SignText(const Spelling& spelling, spirv::CodeValue is_negative);
/// Its character, or 0 if there is none.
spirv::CodeValue SignCharacter(const Spelling& spelling, spirv::CodeValue is_negative);

/// The spelling as one conversion, of a 32-bit integer or a float.
LayerText Convert(const Spelling& spelling, spirv::CodeValue word);

}  // namespace clprintf2vk

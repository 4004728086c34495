#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace clprintf2vk {

/// Carries text past glslang, whose version 12 sign-extends a byte outside ASCII over the rest of
/// its word. Each run of such bytes travels as a short number between control characters.
class AsciiMask {
 public:
  std::string Mask(std::string_view text) { return Mask(text, /*has_escapes=*/false); }
  /// Also hides the bytes that a string spells as \xC3 or \303.
  std::string MaskSource(std::string_view text) { return Mask(text, /*has_escapes=*/true); }
  std::string Unmask(std::string_view text) const;

 private:
  std::string Mask(std::string_view text, bool has_escapes);

  std::map<std::string, size_t> numbers_;
  std::vector<std::string> runs_;  ///< By number.
};

}  // namespace clprintf2vk

#include "runner/compile/ascii_mask.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstdint>

namespace clprintf2vk {
namespace {

constexpr char kMark = '\x1C';

struct Character {
  char value;
  size_t length = 1;  ///< In the source.
};

/// Reads an escape as glslang does, as far as it matters here.
Character ReadEscape(std::string_view text) {
  const bool is_hex = text[1] == 'x';
  const std::string_view digits = is_hex ? text.substr(2) : text.substr(1, 3);
  uint64_t value = 0;
  const auto [end, error] =
      std::from_chars(digits.data(), digits.data() + digits.size(), value, is_hex ? 16 : 8);
  if (error == std::errc())
    return {static_cast<char>(value), static_cast<size_t>(end - text.data())};
  return {'\\', text[1] == '\\' ? size_t{2} : 1};
}

}  // namespace

std::string AsciiMask::Mask(std::string_view text, bool has_escapes) {
  std::string masked;
  std::string run;
  const auto end_run = [&] {
    if (run.empty()) return;
    const auto [entry, is_new] = numbers_.try_emplace(run, runs_.size());
    if (is_new) runs_.push_back(run);
    masked += fmt::format("{0}{1}{0}", kMark, entry->second);
    run.clear();
  };
  while (!text.empty()) {
    const bool is_escape = has_escapes && text.size() > 1 && text[0] == '\\';
    const Character next = is_escape ? ReadEscape(text) : Character{text[0]};
    if ((next.value & 0x80) != 0 || next.value == kMark) {
      run += next.value;
    } else {
      end_run();
      masked += text.substr(0, next.length);
    }
    text.remove_prefix(next.length);
  }
  end_run();
  return masked;
}

std::string AsciiMask::Unmask(std::string_view text) const {
  std::string plain;
  for (size_t mark = text.find(kMark); mark != std::string_view::npos; mark = text.find(kMark)) {
    plain += text.substr(0, mark);
    text.remove_prefix(mark + 1);
    size_t number = runs_.size();
    const size_t digits =
        std::from_chars(text.data(), text.data() + text.size(), number).ptr - text.data();
    // A message about a stray character quotes the first mark alone.
    const bool is_whole = number < runs_.size() && text.substr(digits).starts_with(kMark);
    plain += is_whole ? runs_[number] : "(not ASCII)";
    if (is_whole) text.remove_prefix(digits + 1);
  }
  return plain.append(text);
}

}  // namespace clprintf2vk

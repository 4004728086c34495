#include "tools/cli/fit_on_screen.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <vector>

namespace clprintf2vk::cli {
namespace {

constexpr size_t kColumns = 80;
constexpr size_t kRows = 24;
/// Room is left for two lines that say what is missing.
constexpr size_t kMostLines = kRows - 2;
constexpr size_t kMostBytes = kMostLines * kColumns;
constexpr size_t kMostLineBytes = 7 * kColumns;
constexpr size_t kKeptLineStart = 4 * kColumns;
constexpr size_t kKeptLineEnd = 2 * kColumns;

using Lines = std::span<const std::string>;

/// The nearest place at or before `at` that is not inside a UTF-8 character.
size_t CharacterStart(std::string_view text, size_t at) {
  for (int step = 0; step < 3 && (text[at] & 0xC0) == 0x80; ++step) --at;
  return at;
}

/// A long line loses its middle, because the cause often follows what a message quotes.
std::string ShortenLine(std::string_view line) {
  if (line.size() <= kMostLineBytes) return std::string(line);
  const size_t from = CharacterStart(line, kKeptLineStart);
  const size_t to = CharacterStart(line, line.size() - kKeptLineEnd);
  return fmt::format("{}[... {} bytes left out ...]{}", line.substr(0, from), to - from,
                     line.substr(to));
}

std::string LeftOut(size_t lines) {
  return fmt::format("[... {} line{} left out ...]\n", lines, lines == 1 ? "" : "s");
}

/// How many of the lines fit in what is left of the screen.
size_t CountFitting(Lines lines, size_t most_lines, size_t most_bytes) {
  size_t count = 0;
  for (size_t bytes = 0; count < std::min(lines.size(), most_lines); ++count) {
    bytes += lines[count].size();
    if (bytes > most_bytes) break;
  }
  return count;
}

bool IsCompilerError(const std::string& line) {
  return line.starts_with("ERROR: ") || line.find(" error: ") != std::string::npos;
}

}  // namespace

std::string FitOnScreen(std::string_view message) {
  std::vector<std::string> lines;
  while (!message.empty()) {
    const size_t size = std::min(message.find('\n'), message.size() - 1) + 1;
    lines.push_back(ShortenLine(message.substr(0, size)));
    message.remove_prefix(size);
  }
  if (lines.empty()) return {};

  std::string text = lines.front();
  Lines rest = Lines(lines).subspan(1);
  const auto fitting = [&] { return CountFitting(rest, kMostLines - 1, kMostBytes - text.size()); };
  // A compiler may warn for a whole screen before it comes to the error.
  const size_t before_error = std::ranges::find_if(rest, IsCompilerError) - rest.begin();
  if (before_error < rest.size() && before_error >= fitting()) {
    text += LeftOut(before_error);
    rest = rest.subspan(before_error);
  }
  const size_t kept = fitting();
  for (const std::string& line : rest.first(kept)) text += line;
  return kept == rest.size() ? text : text + LeftOut(rest.size() - kept);
}

}  // namespace clprintf2vk::cli

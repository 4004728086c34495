#include "runner/compile/join_chevrons.h"

#include <algorithm>
#include <cctype>
#include <string_view>
#include <utility>

namespace clprintf2vk {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

/// The length of the comment or literal at `at`, or 0 if there is none.
size_t LengthOfText(std::string_view source, size_t at) {
  const std::string_view rest = source.substr(at);
  const auto through = [&](std::string_view end) {
    return std::min(rest.find(end, 2), rest.size()) + end.size();
  };
  if (rest.starts_with("//")) return through("\n");
  if (rest.starts_with("/*")) return through("*/");
  if (rest.starts_with("R\""))
    return through(")" + std::string(rest.substr(2, rest.find('(') - 2)) + '"');
  const bool separates_digits =
      at > 0 && std::isxdigit(static_cast<unsigned char>(source[at - 1])) != 0;
  if (rest[0] != '"' && (rest[0] != '\'' || separates_digits)) return 0;
  size_t end = 1;
  while (end < rest.size() && rest[end] != rest[0] && rest[end] != '\n')
    end += rest[end] == '\\' ? 2 : 1;
  return end + 1;
}

/// Where the third of three such chevrons lies, if the first two are at `at`.
size_t ThirdChevron(std::string_view source, size_t at, char chevron) {
  if (source[at] != chevron || !source.substr(at + 1).starts_with(chevron)) return kNowhere;
  const size_t third = source.find_first_not_of(" \t", at + 2);
  return third != kNowhere && source[third] == chevron ? third : kNowhere;
}

}  // namespace

std::string JoinChevrons(std::string source) {
  bool is_in_launch = false;
  for (size_t at = 0; at < source.size(); ++at) {
    if (const size_t length = LengthOfText(source, at); length != 0) {
      at += length - 1;
      continue;
    }
    const size_t third = ThirdChevron(source, at, is_in_launch ? '>' : '<');
    if (third == kNowhere) continue;
    const std::string_view before(source.data(), at);
    if (before.substr(0, before.find_last_not_of(" \t") + 1).ends_with("operator")) continue;
    std::swap(source[at + 2], source[third]);
    is_in_launch = !is_in_launch;
  }
  return source;
}

}  // namespace clprintf2vk

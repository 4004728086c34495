#include "tools/arguments/missing_value.h"

#include <algorithm>

#include "tools/arguments/number.h"

namespace clprintf2vk {
namespace {

bool IsLower(char c) { return c >= 'a' && c <= 'z'; }
bool IsUpper(char c) { return c >= 'A' && c <= 'Z'; }
bool IsDigit(char c) { return c >= '0' && c <= '9'; }

/// LibreOffice's Err:502, whose word is in the user's language.
bool IsErrorCode(std::string_view cell) {
  const size_t colon = cell.find(':');
  if (colon == 0 || colon == std::string_view::npos) return false;
  const std::string_view code = cell.substr(colon + 1);
  return std::ranges::none_of(cell.substr(0, colon), IsDigit) && code.size() == 3 &&
         std::ranges::all_of(code, IsDigit) && code > "500" && code < "550";
}

}  // namespace

bool IsMissingValue(std::string_view cell) {
  constexpr std::string_view kMarks[] = {"na",   "n/a",    "n.a.",   "<na>", "nat",
                                         "k.a.", "null",   "none",   "\\n",  "-",
                                         "--",   "\u2013", "\u2014", "?",    "."};
  return cell.starts_with('#') || IsErrorCode(cell) ||
         std::ranges::any_of(kMarks,
                             [&](std::string_view mark) { return EqualsInAnyCase(cell, mark); });
}

bool IsErrorValue(std::string_view word) {
  // The forms of #N/A that have no punctuation to show what they are, and Access's errors.
  constexpr std::string_view kBare[] = {
      "#NV",         "#NA",     "#ND",      "#YOK",          "#HIÁNYZIK", "#NENÍ_K_DISPOZICI",
      "#NEDOSTUPNÝ", "#SAKNAS", "#PUUTTUU", "#GETTING_DATA", "#Error",    "#Deleted"};
  if (word.size() < 3) return false;
  if (word.ends_with('!') || word.ends_with('?') || EqualsInAnyCase(word, "#n/a")) return true;
  const bool is_abbreviation = !IsDigit(word[1]) && word.find('/') != std::string_view::npos &&
                               std::ranges::none_of(word, IsLower);
  return is_abbreviation || std::ranges::count(kBare, word) != 0;
}

bool MayBeErrorValue(std::string_view word) {
  return word.size() >= 3 && IsUpper(word[1]) && std::ranges::none_of(word, IsLower);
}

}  // namespace clprintf2vk

#include "tools/arguments/list_text.h"

#include <algorithm>

#include "clprintf2vk/quote.h"
#include "tools/arguments/usage_error.h"

namespace clprintf2vk {

std::string_view TrimBlanks(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

std::vector<std::string_view> SplitList(std::string_view text) {
  std::vector<std::string_view> items;
  int parentheses = 0;
  int braces = 0;
  size_t start = 0;
  for (size_t i = 0; i <= text.size() && parentheses >= 0 && braces >= 0; ++i) {
    const char c = i < text.size() ? text[i] : ',';
    parentheses += c == '(' ? 1 : c == ')' ? -1 : 0;
    if (parentheses != 0) continue;
    braces += c == '{' ? 1 : c == '}' ? -1 : 0;
    if (c != ',') continue;
    std::string_view item = TrimBlanks(text.substr(start, i - start));
    while (item.starts_with('{')) item = TrimBlanks(item.substr(1));
    while (item.ends_with('}')) item = TrimBlanks(item.substr(0, item.size() - 1));
    items.push_back(item);
    start = i + 1;
  }
  if (parentheses != 0 || braces != 0) FailUsage("the brackets in {} do not match", Quoted(text));
  if (items.back().empty()) items.pop_back();
  return items;
}

}  // namespace clprintf2vk

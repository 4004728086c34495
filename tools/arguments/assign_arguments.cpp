#include "tools/arguments/assign_arguments.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <optional>

#include "tools/arguments/list_text.h"
#include "tools/arguments/nearest_name.h"
#include "tools/arguments/number.h"
#include "tools/arguments/usage_error.h"

namespace clprintf2vk {

size_t FindParameter(std::string_view key, std::span<const Parameter> parameters) {
  std::vector<std::string> names;
  names.reserve(parameters.size());
  for (const Parameter& parameter : parameters) names.push_back(parameter.name);
  const auto count = key.empty() ? 0 : std::ranges::count(names, key);
  if (count > 1) FailUsage("{} parameters are named {}; give an index", count, Quoted(key));
  if (count == 1) return std::ranges::find(names, key) - names.begin();
  const Number index = ParseNumber(key, {NumberType::Kind::kUnsigned, 32});
  if (index && index.bits < parameters.size()) return index.bits;
  if (index) FailUsage("there is no such argument as {}; they are counted from 0", index.bits);
  const bool has_names = !std::ranges::all_of(names, &std::string::empty);
  FailUsage("there is no such argument as {}{}", Quoted(key),
            has_names || names.empty() ? SuggestNames(key, names)
                                       : "\n  note: the module has no names, so give an index");
}

std::string LabelOf(size_t index, std::span<const Parameter> parameters) {
  const std::string& name = parameters[index].name;
  return fmt::format("argument {}{}", index, name.empty() ? "" : " (" + name + ")");
}

std::vector<std::string_view> AssignArguments(std::span<const std::string> words,
                                              std::span<const Parameter> parameters) {
  std::vector<std::optional<std::string_view>> named(parameters.size());
  std::vector<std::string_view> unnamed;
  for (const std::string_view word : words) {
    // A value's own "=" comes after one of the other marks.
    const size_t mark = word.find_first_of("=[@{(");
    if (mark == std::string_view::npos || word[mark] != '=') {
      unnamed.push_back(word);
      continue;
    }
    const size_t index = FindParameter(TrimBlanks(word.substr(0, mark)), parameters);
    if (named[index]) FailUsage("{} is given twice", LabelOf(index, parameters));
    named[index] = word.substr(mark + 1);
  }

  std::vector<std::string_view> values;
  std::vector<std::string> missing;
  auto next = unnamed.begin();
  for (size_t i = 0; i < parameters.size(); ++i) {
    if (!named[i] && next != unnamed.end()) named[i] = *next++;
    if (!named[i]) missing.push_back(LabelOf(i, parameters));
    values.push_back(named[i].value_or(""));
  }
  if (words.size() == parameters.size()) return values;
  const bool has_named = unnamed.size() != words.size();
  FailUsage("the kernel takes {} argument{}, and the command line gives {}{}", parameters.size(),
            parameters.size() == 1 ? "" : "s", words.size(),
            has_named && !missing.empty()
                ? fmt::format("\n  note: nothing is given for {}", fmt::join(missing, ", "))
                : "");
}

}  // namespace clprintf2vk

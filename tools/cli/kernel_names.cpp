#include "tools/cli/kernel_names.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "tools/arguments/number.h"
#include "tools/arguments/usage_error.h"

namespace clprintf2vk::cli {
namespace {

constexpr size_t kMostListed = 20;
constexpr size_t kMostCompared = 256;

std::string Folded(std::string text) {
  text.resize(std::min(text.size(), kMostCompared));
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return text;
}

size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); ++j) {
      const size_t best =
          std::min({row[j] + 1, row[j - 1] + 1, diagonal + (c == b[j - 1] ? 0 : 1)});
      diagonal = std::exchange(row[j], best);
    }
  }
  return row.back();
}

/// The name that `wanted` is most likely a slip for, or null.
const std::string* NearestName(std::span<const std::string> names, const std::string& wanted) {
  const std::string typed = Folded(wanted);
  const size_t tolerance = std::max<size_t>(2, typed.size() / 3);
  const std::string* nearest = nullptr;
  size_t least = tolerance + 1;
  for (const std::string& name : names) {
    for (const std::string& spelling : SpellingsOf(name)) {
      const std::string known = Folded(spelling);
      const bool is_part = known.find(typed) != std::string::npos;
      const size_t distance = std::min(EditDistance(typed, known), is_part ? tolerance : least);
      if (distance >= least) continue;
      least = distance;
      nearest = &name;
    }
  }
  return nearest;
}

}  // namespace

KernelSpellings::KernelSpellings(std::span<const std::string> names)
    : names_(names.begin(), names.end()) {
  for (const std::string& name : names) {
    const Spellings spellings = SpellingsOf(name);
    for (size_t level = 0; level < spellings.size(); ++level) {
      Matches& matches = matches_[spellings[level]];
      if (matches.names.empty() || level < matches.level) matches = {level, {}};
      if (level == matches.level) matches.names.push_back(name);
    }
  }
}

std::string KernelSpellings::Resolve(const std::string& wanted) const {
  if (const auto found = matches_.find(wanted); found != matches_.end()) {
    const std::vector<std::string>& names = found->second.names;
    if (names.size() == 1) return names.front();
    FailUsage("{} names {} kernels; give --entry one of these{}", Quoted(wanted), names.size(),
              ListKernelNames(names));
  }
  const std::string* nearest = NearestName(names_, wanted);
  FailUsage("there is no kernel named {}{}{}", Quoted(wanted),
            nearest != nullptr ? fmt::format("; did you mean '{}'?", Shortest(*nearest)) : "",
            ListKernelNames(names_));
}

std::string KernelSpellings::Shortest(const std::string& name) const {
  std::string shortest = name;
  for (const std::string& spelling : SpellingsOf(name)) {
    if (spelling.empty() || spelling.size() >= shortest.size()) continue;
    const auto found = matches_.find(spelling);
    if (found != matches_.end() && found->second.names == std::vector{name}) shortest = spelling;
  }
  return shortest;
}

std::string PlainName(const std::string& name) { return SpellingsOf(name).back(); }

std::string ListKernelNames(std::span<const std::string> names) {
  std::string text;
  for (const std::string& name : names.first(std::min(names.size(), kMostListed))) {
    const std::string demangled = Demangle(name);
    text += "\n  kernel: " + demangled + (demangled == name ? "" : "  [" + name + "]");
  }
  if (names.size() > kMostListed) {
    text += fmt::format("\n  note: vk-run --list shows the other {}", names.size() - kMostListed);
  }
  return text;
}

}  // namespace clprintf2vk::cli

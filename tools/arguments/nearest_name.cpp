#include "tools/arguments/nearest_name.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <numeric>
#include <vector>

namespace clprintf2vk {
namespace {

constexpr size_t kLongestName = 100;
constexpr size_t kShortestAbbreviation = 3;

/// Without leading dashes, in lower case, and with dashes for underscores.
std::string Letters(std::string_view name) {
  std::string letters(name.substr(std::min(name.find_first_not_of('-'), name.size())));
  for (char& c : letters) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  std::ranges::replace(letters, '_', '-');
  return letters;
}

/// How many letters must be added, dropped, changed or swapped with a neighbour.
size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<std::vector<size_t>> costs(a.size() + 1, std::vector<size_t>(b.size() + 1));
  std::iota(costs[0].begin(), costs[0].end(), 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    costs[i][0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      costs[i][j] = std::min({costs[i - 1][j] + 1, costs[i][j - 1] + 1,
                              costs[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        costs[i][j] = std::min(costs[i][j], costs[i - 2][j - 2] + 1);
    }
  }
  return costs[a.size()][b.size()];
}

/// Like the edit distance, but a name that is cut short or run on is near too.
size_t Distance(std::string_view typed, std::string_view name) {
  const size_t distance = EditDistance(typed, name);
  const bool shares_start = std::min(typed.size(), name.size()) >= kShortestAbbreviation &&
                            (typed.starts_with(name) || name.starts_with(typed));
  return shares_start ? std::min<size_t>(distance, 1) : distance;
}

}  // namespace

std::string SuggestNames(std::string_view typed, std::span<const std::string> names) {
  const std::string letters = Letters(typed.substr(0, kLongestName));
  size_t least = letters.size() / 3;
  std::vector<std::string_view> nearest;
  for (const std::string& name : names) {
    const size_t distance = Distance(letters, Letters(name.substr(0, kLongestName)));
    if (name.empty() || distance > least) continue;
    if (distance < least) nearest.clear();
    least = distance;
    nearest.push_back(name);
  }
  if (nearest.empty()) return "";
  return fmt::format("\n  note: did you mean {}?", fmt::join(nearest, " or "));
}

}  // namespace clprintf2vk

#include "tools/arguments/match_columns.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <numeric>
#include <utility>

namespace clprintf2vk {
namespace {

using Names = std::vector<std::string>;

/// "cell" of both "cell.y" and "Cell[1]".
std::string OuterMember(const std::string& name) {
  std::string member = name.substr(0, name.find_first_of(".["));
  for (char& c : member) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return member;
}

/// The indices of the columns that have each key.
std::map<std::string, std::vector<size_t>> GroupBy(const Names& names, const auto& key) {
  std::map<std::string, std::vector<size_t>> groups;
  for (size_t i = 0; i < names.size(); ++i) {
    if (!IsMadeUpName(names[i])) groups[key(names[i])].push_back(i);
  }
  return groups;
}

/// The columns of `given` that lie where those of `wanted` do.
std::optional<std::vector<size_t>> ColumnsAtSameOffsets(const Record& given, const Record& wanted) {
  if (given.size != wanted.size) return std::nullopt;
  std::map<uint32_t, size_t> by_offset;
  for (size_t i = 0; i < given.columns.size(); ++i) by_offset.emplace(given.columns[i].offset, i);
  std::vector<size_t> indices;
  for (const Column& column : wanted.columns) {
    const auto found = by_offset.extract(column.offset);
    if (found.empty() || !IsSameKind(given.columns[found.mapped()].type, column.type))
      return std::nullopt;
    indices.push_back(found.mapped());
  }
  return indices;
}

}  // namespace

std::vector<ColumnMatch> MatchNames(const Names& given, const Names& wanted) {
  std::vector<ColumnMatch> matches(wanted.size());
  std::vector<bool> is_taken(given.size());
  const auto match_by = [&](const auto& key) {
    auto given_groups = GroupBy(given, key);
    for (auto [name, ours] : GroupBy(wanted, key)) {
      std::vector<size_t>& theirs = given_groups[name];
      std::erase_if(ours, [&](size_t i) { return matches[i].is_by_name; });
      std::erase_if(theirs, [&](size_t i) { return is_taken[i]; });
      if (ours.size() != theirs.size()) continue;
      for (size_t i = 0; i < ours.size(); ++i) {
        matches[ours[i]] = {theirs[i], true};
        is_taken[theirs[i]] = true;
      }
    }
  };
  match_by([](const std::string& name) { return name; });
  match_by(OuterMember);

  size_t next = 0;
  for (ColumnMatch& match : matches) {
    if (match.is_by_name) continue;
    while (is_taken[next]) ++next;
    match.given = next++;
  }
  return matches;
}

std::optional<std::vector<ColumnMatch>> MatchColumns(const Record& given, const Record& wanted) {
  std::optional<std::vector<size_t>> used(std::in_place, given.columns.size());
  std::iota(used->begin(), used->end(), 0);
  if (given.columns.size() != wanted.columns.size()) used = ColumnsAtSameOffsets(given, wanted);
  if (!used) return std::nullopt;
  Names given_names;
  Names wanted_names;
  for (const size_t i : *used) given_names.push_back(given.columns[i].name);
  for (const Column& column : wanted.columns) wanted_names.push_back(column.name);
  std::vector<ColumnMatch> matches = MatchNames(given_names, wanted_names);
  for (ColumnMatch& match : matches) match.given = (*used)[match.given];
  return matches;
}

std::optional<std::string> DoubtAboutOrder(std::string_view file, const Record& given,
                                           const Record& wanted) {
  const auto matches = MatchColumns(given, wanted);
  if (!matches) return std::nullopt;
  struct Pair {
    const Column* theirs;
    const Column* ours;
  };
  std::vector<Pair> firsts;  // Of each kind of number.
  for (size_t i = 0; i < matches->size(); ++i) {
    const Pair pair{&given.columns[(*matches)[i].given], &wanted.columns[i]};
    if ((*matches)[i].is_by_name || IsMadeUpName(pair.theirs->name)) continue;
    const auto first = std::ranges::find_if(firsts, [&](const Pair& other) {
      return IsSameKind(other.theirs->type, pair.theirs->type);
    });
    if (first == firsts.end()) {
      firsts.push_back(pair);
    } else if (OuterMember(first->theirs->name) != OuterMember(pair.theirs->name) &&
               OuterMember(first->ours->name) != OuterMember(pair.ours->name)) {
      return fmt::format(
          "the fields of {} were matched in order, such as {} to {} and {} to {}\n  note: {}", file,
          Quoted(first->theirs->name), Quoted(first->ours->name), Quoted(pair.theirs->name),
          Quoted(pair.ours->name),
          IsMadeUpName(pair.ours->name)
              ? "the module does not name the struct's members; give the kernel as source, or "
                "call the fields f0, f1 and so on"
              : "give them the names that the struct's members have");
    }
  }
  return std::nullopt;
}

}  // namespace clprintf2vk

#include "tools/arguments/record.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

#include "tools/arguments/npy_type.h"

namespace clprintf2vk {
namespace {

constexpr size_t kMaxDescribedColumns = 12;

/// Whether the fields are an array, with nothing between its elements.
bool AreAdjacentAndAlike(const std::vector<Field>& fields) {
  return std::ranges::adjacent_find(fields, [](const Field& a, const Field& b) {
           const NumberType type = NumberType::Of(a);
           return type != NumberType::Of(b) || a.offset + type.bytes() != b.offset;
         }) == fields.end();
}

/// Such as "mass" or "corners[1].x".
bool IsMemberPath(const std::string& name) {
  return !name.empty() && std::ranges::all_of(name, [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '.' || c == '[' || c == ']';
  });
}

}  // namespace

Record Record::Of(NumberType type) { return {{{"", type}}, type.bytes(), type.bytes()}; }

Record Record::Of(const StructLayout& layout) {
  Record record{.size = layout.size, .npy_size = layout.size};
  std::vector<std::string> entries;
  uint32_t end = 0;
  const auto pad_to = [&](uint32_t offset) {
    if (offset > end) entries.push_back(fmt::format("('', '|V{}')", offset - end));
  };
  const auto add_entry = [&](const std::string& name, const Field& first, size_t count) {
    const NumberType type = NumberType::Of(first);
    pad_to(first.offset);
    entries.push_back(fmt::format("('{}', '{}'{})", name, NpyCode(type),
                                  count > 1 ? fmt::format(", ({},)", count) : ""));
    for (size_t i = 0; i < count; ++i) {
      const auto offset = static_cast<uint32_t>(first.offset + i * type.bytes());
      record.columns.push_back(
          {count > 1 ? fmt::format("{}[{}]", name, i) : name, type, offset, offset});
      end = offset + type.bytes();
    }
  };
  for (size_t index = 0; index < layout.members.size(); ++index) {
    const BlockMember& member = layout.members[index];
    const std::string name = IsMemberPath(member.name) ? member.name : fmt::format("f{}", index);
    // NumPy lists fields by their offsets, which a matrix's need not follow.
    std::vector<Field> fields = member.fields;
    std::ranges::sort(fields, {}, &Field::offset);
    if (!fields.empty() && AreAdjacentAndAlike(fields)) {
      add_entry(name, fields.front(), fields.size());
      continue;
    }
    for (size_t i = 0; i < fields.size(); ++i)
      add_entry(fmt::format("{}[{}]", name, i), fields[i], 1);
  }
  pad_to(layout.size);
  record.npy_type = fmt::format("[{}]", fmt::join(entries, ", "));
  return record;
}

std::string Record::Describe() const {
  std::vector<std::string> parts;
  for (const Column& column : columns) {
    if (parts.size() == kMaxDescribedColumns) {
      parts.push_back(fmt::format("and {} more", columns.size() - parts.size()));
      break;
    }
    parts.push_back(fmt::format("{} at {}", column.type.name(), column.offset));
  }
  return fmt::format("{{{}}} in {} bytes", fmt::join(parts, ", "), size);
}

bool IsSameKind(NumberType a, NumberType b) {
  return a.bytes() == b.bytes() && a.is_float() == b.is_float();
}

bool IsMadeUpName(std::string_view name) {
  const std::string_view member = name.substr(0, name.find_first_of(".["));
  return name.empty() || (member.size() > 1 && member[0] == 'f' &&
                          member.find_first_not_of("0123456789", 1) == std::string_view::npos);
}

}  // namespace clprintf2vk

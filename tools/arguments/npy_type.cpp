#include "tools/arguments/npy_type.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "clprintf2vk/fail.h"

namespace clprintf2vk {
namespace {

constexpr size_t kMaxDimensions = 64;
constexpr int kMaxDepth = 16;
constexpr size_t kMaxColumns = 1 << 16;
constexpr uint64_t kMaxRecordSize = 1 << 24;
constexpr size_t kMaxNameLength = 1024;
constexpr NumberType kByte{NumberType::Kind::kUnsigned, 8};

/// Removes `mark` if it comes next, and any spaces around it.
bool TakeMark(std::string_view& text, char mark) {
  const auto skip_spaces = [&] {
    text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  };
  skip_spaces();
  if (!text.starts_with(mark)) return false;
  text.remove_prefix(1);
  skip_spaces();
  return true;
}

void RequireMark(std::string_view& text, char mark) {
  if (!TakeMark(text, mark)) FailDamagedNpy();
}

/// A string with its quotes.
std::string_view TakeLiteral(std::string_view& text) {
  TakeMark(text, 'u');  // Python 2's mark of Unicode.
  if (!text.starts_with('\'') && !text.starts_with('"')) FailDamagedNpy();
  size_t end = 1;
  while (end < text.size() && text[end] != text[0]) end += text[end] == '\\' ? 2 : 1;
  if (end >= text.size()) FailDamagedNpy();
  const std::string_view literal = text.substr(0, end + 1);
  text.remove_prefix(literal.size());
  return literal;
}

std::string_view Unquoted(std::string_view literal) {
  return literal.substr(1, literal.size() - 2);
}

[[noreturn]] void FailTooLarge() {
  Fail(ErrorCode::kLimitExceeded,
       "a record is beyond the limits of {} scalars, {} bytes, {} levels and {} bytes to a name",
       kMaxColumns, kMaxRecordSize, kMaxDepth, kMaxNameLength);
}

/// Adds the columns of `part` at the end of `whole`, under a name.
void AppendPart(NpyType& whole, const NpyType& part, std::string_view name) {
  Record& record = whole.record;
  if (record.columns.size() + part.record.columns.size() > kMaxColumns ||
      uint64_t{record.size} + part.record.size > kMaxRecordSize) {
    FailTooLarge();
  }
  for (const size_t index : part.big_endian_columns)
    whole.big_endian_columns.push_back(record.columns.size() + index);
  for (const Column& column : part.record.columns) {
    const bool needs_dot = !column.name.empty() && !column.name.starts_with('[');
    const uint32_t offset = record.size + column.offset;
    record.columns.push_back({fmt::format("{}{}{}", name, needs_dot ? "." : "", column.name),
                              column.type, offset, offset});
    if (record.columns.back().name.size() > kMaxNameLength) FailTooLarge();
  }
  record.npy_size = record.size += part.record.size;
}

NpyType Repeated(const NpyType& element, uint64_t count) {
  if (count > kMaxColumns) FailTooLarge();
  NpyType array;
  for (uint64_t i = 0; i < count; ++i) AppendPart(array, element, fmt::format("[{}]", i));
  return array;
}

/// `name` is such as "<f4". The bytes of a field that is padding have no columns.
NpyType ReadCode(std::string_view name, bool is_field, bool is_padding) {
  const std::string_view code = name.substr(std::min(name.find_first_not_of("<>|="), name.size()));
  const char letter = code.empty() ? '?' : code[0];
  uint32_t size = 0;
  const char* end = code.data() + code.size();
  const bool has_size = code.size() > 1 && std::from_chars(code.data() + 1, end, size).ptr == end;
  const auto number = [&](char kind, uint64_t bytes) {
    return NumberType::Named(fmt::format("{}{}", kind, has_size ? 8 * bytes : 0));
  };

  NpyType type;
  if (has_size && letter == 'V' && is_padding) {
    type.record.size = size;
  } else if (has_size && is_field && (letter == 'V' || letter == 'S')) {
    type = Repeated({Record::Of(kByte)}, size);
  } else if (code == "b1") {
    type.record = Record::Of(kByte);
  } else if (code == "c8" || code == "c16") {
    const NpyType half{Record::Of(number('f', size / 2).value())};
    AppendPart(type, half, "real");
    AppendPart(type, half, "imag");
  } else if (const std::optional<NumberType> scalar = number(letter, size)) {
    type.record = Record::Of(*scalar);
  } else {
    Fail(ErrorCode::kInvalidData,
         "NumPy's type {} is not supported\n  note: convert the array with astype()", Quoted(name));
  }
  for (size_t i = 0; name.starts_with('>') && i < type.record.columns.size(); ++i)
    type.big_endian_columns.push_back(i);
  type.record.npy_type = fmt::format("'<{}'", code);
  return type;
}

NpyType TakeType(std::string_view& text, int depth, bool is_padding);

/// Reads (name, type) or (name, type, shape), and gives it again for the little-endian type.
std::string TakeField(std::string_view& text, int depth, NpyType& owner) {
  RequireMark(text, '(');
  const bool has_title = TakeMark(text, '(');
  std::string_view name = TakeLiteral(text);
  std::string label(name);
  if (has_title) {
    RequireMark(text, ',');
    name = TakeLiteral(text);
    label = fmt::format("({}, {})", label, name);
    RequireMark(text, ')');
  }
  RequireMark(text, ',');
  NpyType type = TakeType(text, depth + 1, Unquoted(name).empty());
  std::string entry = fmt::format("({}, {}", label, type.record.npy_type);
  if (TakeMark(text, ',') && !text.starts_with(')')) {
    const std::vector<uint64_t> shape = TakeNpyShape(text);
    for (size_t axis = shape.size(); axis-- > 0;) type = Repeated(type, shape[axis]);
    if (!shape.empty()) entry += fmt::format(", ({},)", fmt::join(shape, ","));
  }
  RequireMark(text, ')');
  AppendPart(owner, type, Unquoted(name));
  return entry + ")";
}

NpyType TakeType(std::string_view& text, int depth, bool is_padding) {
  if (depth > kMaxDepth) FailTooLarge();
  if (!TakeMark(text, '[')) return ReadCode(Unquoted(TakeLiteral(text)), depth > 0, is_padding);
  NpyType type{.is_record = true};
  std::vector<std::string> entries;
  while (!TakeMark(text, ']')) {
    if (entries.size() == kMaxColumns) FailTooLarge();
    entries.push_back(TakeField(text, depth, type));
    TakeMark(text, ',');
  }
  type.record.npy_type = fmt::format("[{}]", fmt::join(entries, ", "));
  return type;
}

}  // namespace

NpyType TakeNpyType(std::string_view& text) {
  NpyType type = TakeType(text, 0, false);
  if (type.record.columns.empty()) Fail(ErrorCode::kInvalidData, "its records have no fields");
  return type;
}

std::vector<uint64_t> TakeNpyShape(std::string_view& text) {
  RequireMark(text, '(');
  std::vector<uint64_t> shape;
  while (!TakeMark(text, ')')) {
    const auto [stop, error] =
        std::from_chars(text.data(), text.data() + text.size(), shape.emplace_back());
    if (error != std::errc() || shape.size() > kMaxDimensions) FailDamagedNpy();
    text.remove_prefix(stop - text.data());
    TakeMark(text, 'L');  // Python 2's long.
    TakeMark(text, ',');
  }
  return shape;
}

std::string NpyCode(NumberType type) {
  return fmt::format("{}{}{}", type.bytes() == 1 ? '|' : '<', type.name()[0], type.bytes());
}

void FailDamagedNpy() { Fail(ErrorCode::kInvalidData, "the .npy header is damaged"); }

}  // namespace clprintf2vk

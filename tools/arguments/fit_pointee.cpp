#include "tools/arguments/fit_pointee.h"

#include <algorithm>
#include <bit>
#include <optional>
#include <utility>

#include "tools/arguments/convert.h"
#include "tools/arguments/data_file.h"
#include "tools/arguments/match_columns.h"
#include "tools/arguments/shape.h"
#include "tools/arguments/usage_error.h"

namespace clprintf2vk {
namespace {

/// What the parameter points to, if the module tells. Compilers call a pointer of any type a
/// pointer to bytes, so that tells nothing.
std::optional<Record> PointeeOf(const Parameter& parameter) {
  if (const std::optional<StructLayout> element = ElementOf(parameter)) return Record::Of(*element);
  if (parameter.fields.empty() || parameter.fields.front().bits == 8) return std::nullopt;
  return Record::Of(NumberType::Of(parameter.fields.front()));
}

/// Whether the compiler has lost what the parameter points to. A true void* comes as bytes.
bool HasLostPointee(const Parameter& parameter) {
  const bool has_bytes = !parameter.fields.empty() && parameter.fields.front().bits == 8;
  return parameter.type.ends_with("void*") && !has_bytes;
}

constexpr std::string_view kLostPointee = "the module does not say what the parameter points to";

bool HasKind(const Record& record, NumberType type) {
  return std::ranges::any_of(record.columns,
                             [&](const Column& column) { return IsSameKind(column.type, type); });
}

/// Whether C could have laid the record out.
bool IsAligned(const Record& record) {
  return std::ranges::all_of(record.columns, [&](const Column& column) {
    return column.offset % column.type.bytes() == 0 && record.size % column.type.bytes() == 0;
  });
}

/// `given` with the offsets of `wanted`, if each column has a counterpart of its kind.
std::optional<Record> LayOutLike(Record given, const Record& wanted) {
  const auto matches = MatchColumns(given, wanted);
  if (!matches) return std::nullopt;
  for (size_t i = 0; i < matches->size(); ++i) {
    Column& column = given.columns[(*matches)[i].given];
    if (!IsSameKind(column.type, wanted.columns[i].type)) return std::nullopt;
    column.offset = wanted.columns[i].offset;
  }
  given.size = wanted.size;
  return given;
}

void FitStruct(Array& array, const Record& given, const Record& wanted, std::string_view file,
               bool can_convert, const WarningCallback& warn) {
  if (std::optional<Record> layout = LayOutLike(given, wanted)) {
    if (const auto doubt = DoubtAboutOrder(file, given, wanted)) warn(*doubt);
    const bool is_in_place =
        layout->size == given.size &&
        std::ranges::equal(layout->columns, given.columns, {}, &Column::offset, &Column::offset);
    if (!is_in_place) array = MoveColumns(array, std::move(*layout));
    return;
  }
  std::string message = fmt::format(
      "the records of {} are not the struct that the parameter points to\n"
      "  note: the file has {}\n  note: the struct is {}",
      file, given.Describe(), wanted.Describe());
  if (given.columns.size() == wanted.columns.size() && can_convert)
    message += fmt::format("\n  note: 'struct[]=@{}' converts them", file);
  // A union or a bit field has other scalars than the module shows.
  if (given.size != wanted.size) throw UsageError(message);
  warn(message);
}

void FitRecords(Array& array, const Record& given, std::string_view file,
                const Parameter& parameter, const WarningCallback& warn) {
  const std::optional<Record> pointee = PointeeOf(parameter);
  if (const std::optional<StructLayout> element = ElementOf(parameter))
    return FitStruct(array, given, Record::Of(*element), file, /*can_convert=*/true, warn);
  if (!parameter.members.empty() && parameter.size != 0)
    return FitStruct(array, given, Record::Of(StructLayout{parameter.size, parameter.members}),
                     file, /*can_convert=*/false, warn);
  if (pointee && !HasLostPointee(parameter)) {
    const auto fits = [&](const Column& column) { return HasKind(*pointee, column.type); };
    if (std::ranges::all_of(given.columns, fits)) return;
    warn(
        fmt::format("{0} holds records of {1}, and the parameter points to {2}\n"
                    "  note: '{2}[]=@{0}' converts them",
                    file, given.Describe(), pointee->columns[0].type.name()));
  } else if (!IsAligned(given)) {
    FailUsage(
        "the records of {} lack the padding that C gives a struct, and the module does not say "
        "what the parameter points to\n  note: make their dtype with align=True, or give a packed "
        "struct's bytes in a .bin file",
        file);
  } else if (HasLostPointee(parameter)) {
    warn(fmt::format("{}, so the records of {} go in as they are\n  note: the file has {}",
                     kLostPointee, file, given.Describe()));
  }
}

/// Whether a number other than 0 lies where the kernel sees only padding.
bool HasValueInGap(const Array& array, const Record& element) {
  const size_t bytes = array.type.bytes();
  std::vector<bool> is_gap((element.size + bytes - 1) / bytes, true);
  for (const Column& column : element.columns) is_gap[column.offset / bytes] = false;
  for (size_t i = 0, size = array.size(); i < size; ++i) {
    if (is_gap[i % is_gap.size()] && array[i] != 0) return true;
  }
  return false;
}

enum class Padding { kPresent, kDoubtful, kMissing };

/// Whether the numbers have the gaps that each `element` has. Rows tell if there are any, and
/// otherwise the values give a hint.
Padding PaddingOf(const Array& array, const Record& element) {
  const size_t scalars = element.columns.size();
  const bool is_of_its_type = std::ranges::all_of(
      element.columns, [&](const Column& column) { return IsSameKind(column.type, array.type); });
  if (!is_of_its_type || scalars * array.type.bytes() == element.size) return Padding::kPresent;
  const std::vector<uint64_t> shape = ShapeInFile(array);
  uint64_t row = 1;
  for (size_t axis = shape.size(); axis-- > 1;) {
    row *= shape[axis];
    const uint64_t row_bytes = row * array.type.bytes();
    // Several such rows may make up one element with its gaps.
    if (row == scalars && row > 1)
      return element.size % row_bytes == 0 ? Padding::kDoubtful : Padding::kMissing;
    if (row_bytes == element.size) return Padding::kPresent;
  }
  const bool looks_tight = array.size() % scalars == 0 && (array.bytes.size() % element.size != 0 ||
                                                           HasValueInGap(array, element));
  return looks_tight ? Padding::kDoubtful : Padding::kPresent;
}

}  // namespace

std::optional<StructLayout> ElementOf(const Parameter& parameter) {
  const bool has_three_vectors = !parameter.fields.empty() && parameter.type.ends_with("3*");
  if (parameter.pointee || !has_three_vectors) return parameter.pointee;
  StructLayout layout;
  for (const char* name : {"x", "y", "z"}) {
    Field field = parameter.fields.front();
    field.offset = layout.size;
    layout.members.push_back({.name = name, .offset = field.offset, .fields = {field}});
    layout.size += field.bits / 8;
  }
  layout.size = std::bit_ceil(layout.size);
  return layout;
}

void FitPointee(Array& array, std::string_view text, const Parameter& parameter,
                const WarningCallback& warn) {
  const bool has_type = !text.starts_with('@');
  const std::string file(text.substr(1));
  if (array.record) {
    if (!has_type) FitRecords(array, array.layout(), file, parameter, warn);
    return;
  }
  const std::optional<Record> pointee = PointeeOf(parameter);
  if (HasLostPointee(parameter) && !array.is_from_raw_file) {
    const std::vector<uint64_t> shape = ShapeInFile(array);
    if (shape.size() > 1 && shape.back() == 3) {
      warn(
          fmt::format("{}, so the rows of three in {} get no padding\n"
                      "  note: a vector of three takes the room of four",
                      kLostPointee, has_type ? Quoted(text) : file));
    } else if (!pointee && !has_type && array.type.bits != 8) {
      warn(fmt::format(
          "{0}, so {1} goes in as {2} values\n  note: '{2}[]=@{1}' says that this is meant",
          kLostPointee, file, array.type.name()));
    }
  }
  if (!pointee) return;
  if (array.is_from_raw_file && !has_type) RefuseText(file, array.bytes);
  const Padding padding = array.is_from_raw_file ? Padding::kPresent : PaddingOf(array, *pointee);
  if (padding != Padding::kPresent) {
    const size_t at = text.find('@');
    const std::string message = fmt::format(
        "{} seems to lack the padding of the parameter's elements, which are {}\n"
        "  note: {} adds it",
        has_type ? Quoted(text) : file, pointee->Describe(),
        at != std::string_view::npos ? fmt::format("'struct[]={}'", text.substr(at))
                                     : "the type 'struct'");
    if (padding == Padding::kMissing) throw UsageError(message);
    warn(message);
  }
  if (HasKind(*pointee, array.type)) return;
  // Bytes are how to pass memory of any type.
  if (array.type.bits == 8 &&
      (array.is_from_raw_file || array.bytes.find_first_not_of('\0') == std::string::npos))
    return;
  const bool is_struct = parameter.fields.empty();
  const std::string wanted = is_struct ? "struct" : pointee->columns[0].type.name();
  warn(fmt::format("{} holds {} values, and the parameter points to {}\n  note: {}",
                   has_type ? Quoted(text) : file, array.type.name(),
                   is_struct ? pointee->Describe() : wanted,
                   has_type ? fmt::format("write {} before the brackets", wanted)
                            : fmt::format("'{}[]=@{}' converts them", wanted, file)));
}

}  // namespace clprintf2vk

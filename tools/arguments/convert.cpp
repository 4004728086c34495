#include "tools/arguments/convert.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "clprintf2vk/fail.h"
#include "tools/arguments/match_columns.h"

namespace clprintf2vk {
namespace {

/// NumPy makes doubles and kernels take floats, so this one conversion has a quick loop. It stops
/// at the first value that does not fit, and says how many it has converted.
size_t NarrowDoubles(const Array& from, Array& to) {
  const size_t size = from.size();
  size_t i = 0;
  for (; i < size; ++i) {
    double wide = 0;
    std::memcpy(&wide, &from.bytes[i * sizeof wide], sizeof wide);
    const auto narrow = static_cast<float>(wide);
    if (std::isinf(narrow) != std::isinf(wide) || (narrow == 0) != (wide == 0)) break;
    std::memcpy(&to.bytes[i * sizeof narrow], &narrow, sizeof narrow);
  }
  return i;
}

uint64_t ConvertScalar(const Array& from, size_t index, const Column& column, NumberType type) {
  const uint64_t bits = from.Get(index, column);
  if (column.type == type) return bits;
  const Number number = ConvertNumber(bits, column.type, type);
  if (number) return number.bits;
  std::string text;
  AppendNumber(text, bits, column.type);
  Fail(ErrorCode::kInvalidData, "element {}{}: {}", index,
       column.name.empty() ? "" : ", field " + Quoted(column.name),
       Explain(number.problem, text, type));
}

void ConvertRecords(const Array& from, const Record& given, const Record& wanted, Array& to) {
  const auto matches = MatchColumns(given, wanted);
  if (!matches) {
    Fail(ErrorCode::kInvalidData,
         "its records have {} scalars, and the struct has {}\n  note: the file has {}\n"
         "  note: the struct is {}",
         given.columns.size(), wanted.columns.size(), given.Describe(), wanted.Describe());
  }
  to.shape = from.shape;
  to.Resize(from.size());
  for (size_t i = 0, size = from.size(); i < size; ++i) {
    for (size_t c = 0; c < wanted.columns.size(); ++c) {
      const Column& column = wanted.columns[c];
      to.Set(i, column, ConvertScalar(from, i, given.columns[(*matches)[c].given], column.type));
    }
  }
}

void FillRecords(const Array& from, const Record& wanted, Array& to) {
  const size_t width = wanted.columns.size();
  const bool has_rows = from.shape.size() > 1 && from.size() != width;
  const size_t count = has_rows ? from.shape.back() : from.size();
  if (count % width != 0) {
    Fail(ErrorCode::kInvalidData, "{} {} values, and the struct has {} scalars",
         has_rows ? "each row has" : "there are", count, width);
  }
  const Column number{"", from.type};
  to.Resize(from.size() / width);
  if (has_rows && count == width) to.shape.assign(from.shape.begin(), from.shape.end() - 1);
  for (size_t i = 0, size = from.size(); i < size; ++i) {
    const Column& column = wanted.columns[i % width];
    to.Set(i / width, column, ConvertScalar(from, i, number, column.type));
  }
}

void ConvertToNumbers(const Array& from, Array& to) {
  const std::vector<Column> columns = from.layout().columns;
  const Column number{"", to.type};
  to.shape = from.shape;
  if (from.record) to.shape.push_back(columns.size());
  to.Resize(from.size() * columns.size());
  const bool narrows = from.type.name() == "f64" && to.type.name() == "f32";
  for (size_t i = narrows ? NarrowDoubles(from, to) : 0, size = from.size(); i < size; ++i) {
    for (size_t c = 0; c < columns.size(); ++c)
      to.Set(i * columns.size() + c, number, ConvertScalar(from, i, columns[c], to.type));
  }
}

}  // namespace

Array Convert(Array from, const Array& model) {
  if (!from.record && !model.record && from.type == model.type) return from;
  Array to = model.EmptyCopy();
  if (!model.record) {
    ConvertToNumbers(from, to);
  } else if (from.record) {
    ConvertRecords(from, *from.record, *model.record, to);
  } else {
    FillRecords(from, *model.record, to);
  }
  return to;
}

Array MoveColumns(const Array& from, Record layout) {
  const std::vector<Column> old_columns = from.layout().columns;
  const std::vector<Column> new_columns = layout.columns;
  Array to{.type = from.type, .shape = from.shape, .record = std::move(layout)};
  to.Resize(from.size());
  for (size_t i = 0, size = from.size(); i < size; ++i) {
    for (size_t c = 0; c < new_columns.size(); ++c)
      to.Set(i, new_columns[c], from.Get(i, old_columns[c]));
  }
  return to;
}

}  // namespace clprintf2vk

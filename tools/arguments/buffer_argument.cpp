#include "tools/arguments/buffer_argument.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "tools/arguments/data_file.h"
#include "tools/arguments/list_text.h"
#include "tools/arguments/shape.h"
#include "tools/arguments/usage_error.h"

namespace clprintf2vk {
namespace {

constexpr size_t kNowhere = std::string_view::npos;
/// The most dimensions that every version of NumPy opens.
constexpr size_t kMaxExtents = 32;
constexpr NumberType kCount{NumberType::Kind::kUnsigned, 64};

std::string PathOf(std::string_view reference) {
  if (reference.size() == 1) FailUsage("a file name must follow '@'");
  return std::string(reference.substr(1));
}

void Repeat(Array& array, uint64_t count) {
  if (array.size() > count) FailUsage("{} values do not fit in {} elements", array.size(), count);
  if (array.size() == count) return;
  size_t filled = array.bytes.size();
  array.Resize(count);
  array.shape.clear();
  array.text_columns = 0;
  for (; filled != 0 && filled < array.bytes.size(); filled *= 2) {
    std::memcpy(&array.bytes[filled], array.bytes.data(),
                std::min(filled, array.bytes.size() - filled));
  }
}

Array EmptyArrayOf(std::string_view name, const std::optional<StructLayout>& pointee) {
  if (name == kStructType) {
    if (!pointee) {
      FailUsage(
          "the module does not say that it points to a struct\n  note: give a .npy file of "
          "records");
    }
    return {.record = Record::Of(*pointee)};
  }
  const std::optional<NumberType> type = NumberType::Named(name);
  if (!type) {
    FailUsage(
        "{} is not an element type; use i8, u8, i16, u16, i32, u32, i64, u64, f16, f32, f64 or "
        "struct",
        Quoted(name));
  }
  return {*type};
}

void ReadList(std::string_view values, Array& array) {
  const std::vector<std::string_view> items = SplitList(values);
  if (items.empty()) FailUsage("values must follow '='");
  const std::vector<Column> columns = array.layout().columns;
  if (items.size() % columns.size() != 0)
    FailUsage("there are {} values, and the struct has {} scalars", items.size(), columns.size());
  array.Resize(items.size() / columns.size());
  for (size_t i = 0; i < items.size(); ++i) {
    const Column& column = columns[i % columns.size()];
    array.Set(i / columns.size(), column, RequireNumber(items[i], column.type));
  }
}

}  // namespace

bool IsBuffer(std::string_view text) {
  return text.starts_with('@') || (text.find('[') != kNowhere && !text.starts_with('[') &&
                                   text.find('[') < text.find_first_of("{("));
}

bool NamesPngFile(std::string_view text) {
  return text.find('@') != kNowhere && IsPngFile(std::string(text.substr(text.find('@') + 1)));
}

Array ReadDataFileAs(std::string_view reference, const Array& model,
                     const ArgumentContext& context) {
  const std::string path = PathOf(reference);
  return ParseDataFileAs(path, context.read_file(path), model, context.warn);
}

Array ParseBuffer(std::string_view text, const std::optional<StructLayout>& pointee,
                  const ArgumentContext& context) {
  if (text.starts_with('@')) {
    const std::string path = PathOf(text);
    return ParseDataFile(path, context.read_file(path), std::nullopt, context.warn);
  }
  const size_t open = text.find('[');
  const size_t close = text.find(']', open);
  if (close == kNowhere) FailUsage("the brackets in {} do not match", Quoted(text));
  const std::string_view type_name = TrimBlanks(text.substr(0, open));
  Array array = EmptyArrayOf(type_name, pointee);

  std::vector<uint64_t> shape;
  uint64_t bytes = array.element_bytes();
  for (const std::string_view extent : SplitList(text.substr(open + 1, close - open - 1))) {
    shape.push_back(RequireNumber(extent, kCount));
    if (shape.back() == 0) FailUsage("a buffer cannot be empty; pass null instead");
    if (shape.size() > kMaxExtents) FailUsage("a buffer has at most {} dimensions", kMaxExtents);
    if (__builtin_mul_overflow(bytes, shape.back(), &bytes) || bytes > context.max_buffer_bytes) {
      FailUsage("{} is beyond the limit of {} bytes for a buffer",
                Quoted(text.substr(0, close + 1)), context.max_buffer_bytes);
    }
  }
  const uint64_t count = bytes / array.element_bytes();

  if (const std::string_view rest = TrimBlanks(text.substr(close + 1)); !rest.empty()) {
    if (rest[0] != '=') FailUsage("'=' must come between the brackets and {}", Quoted(rest));
    const std::string_view values = TrimBlanks(rest.substr(1));
    if (values.starts_with('@')) {
      array = ReadDataFileAs(values, array, context);
      // Repeated or cut into other rows, a picture would be noise.
      if (NamesPngFile(values) && !shape.empty() && shape != array.shape) {
        FailUsage("{} has the shape [{}]\n  note: leave the brackets empty", values.substr(1),
                  fmt::join(array.shape, ","));
      }
      if (!ShapesAgree(ShapeInFile(array), shape)) {
        FailUsage(
            "{} has the shape [{}], whose rows are not those of [{}]\n"
            "  note: '{}[]={}' takes its values in their order",
            values.substr(1), fmt::join(ShapeInFile(array), ","), fmt::join(shape, ","), type_name,
            values);
      }
      if (!shape.empty() && array.size() != 0 && array.size() < count &&
          count % array.size() != 0) {
        context.warn(fmt::format("{} has {} values, which were repeated to fill {} elements",
                                 values.substr(1), array.size(), count));
      }
    } else if (NamesGenerator(values)) {
      if (shape.empty()) FailUsage("{1} needs a size, as in '{0}[64]={1}'", type_name, values);
      array.Resize(count);
      Generate(values, context.random, array);
    } else {
      ReadList(values, array);
    }
  }
  if (!shape.empty()) Repeat(array, count);
  if (shape.size() > 1) {
    array.shape = shape;
    array.text_columns = 0;
  }
  if (array.bytes.empty())
    FailUsage("a buffer needs a size or values, as in '{0}[64]' or '{0}[]=1,2,3'", type_name);
  return array;
}

}  // namespace clprintf2vk

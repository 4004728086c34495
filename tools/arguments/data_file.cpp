#include "tools/arguments/data_file.h"

#include <cmath>

#include "runner/platform/files.h"
#include "tools/arguments/npy.h"
#include "tools/arguments/png_file.h"
#include "tools/arguments/text_table.h"
#include "tools/arguments/usage_error.h"

namespace clprintf2vk {
namespace {

std::optional<char> TextSeparator(std::string_view extension) {
  if (extension == ".csv") return ',';
  if (extension == ".tsv") return '\t';
  if (extension == ".txt") return ' ';
  return std::nullopt;
}

/// NumPy makes doubles and kernels take floats, so this one conversion has a quick loop. It stops
/// at the first value that does not fit.
void NarrowDoubles(const Array& from, Array& to) {
  const size_t size = from.size();
  to.bytes.resize(size * sizeof(float));
  size_t i = 0;
  for (; i < size; ++i) {
    double wide = 0;
    std::memcpy(&wide, &from.bytes[i * sizeof wide], sizeof wide);
    const auto narrow = static_cast<float>(wide);
    if (std::isinf(narrow) != std::isinf(wide) || (narrow == 0) != (wide == 0)) break;
    std::memcpy(&to.bytes[i * sizeof narrow], &narrow, sizeof narrow);
  }
  to.bytes.resize(i * sizeof(float));
}

Array Convert(Array from, NumberType type) {
  if (from.type == type) return from;
  Array to{type, {}, from.shape};
  to.bytes.reserve(from.size() * type.bytes());
  if (from.type.name() == "f64" && type.name() == "f32") NarrowDoubles(from, to);
  for (size_t i = to.size(), size = from.size(); i < size; ++i) {
    const Number number = ConvertNumber(from[i], from.type, type);
    if (!number) {
      std::string text;
      AppendNumber(text, from[i], from.type);
      Fail(ErrorCode::kInvalidData, "element {}: {}", i, Explain(number.problem, text, type));
    }
    to.Append(number.bits);
  }
  return to;
}

Array ConvertPicture(Array picture, std::optional<NumberType> type) {
  if (!type) return picture;
  const bool is_float = type->kind == NumberType::Kind::kFloat;
  return Convert(is_float ? NormalizeSamples(picture) : std::move(picture), *type);
}

auto NamingFile(const std::string& path, const auto& read) {
  try {
    return read();
  } catch (const Error& error) {
    Fail(error.code(), "{}: {}", path, error.what());
  }
}

}  // namespace

Array ParseDataFile(const std::string& path, std::string bytes, std::optional<NumberType> type,
                    const WarningCallback& warn) {
  const std::string extension = ExtensionOf(path);
  if (TextSeparator(extension)) {
    if (!type) FailUsage("a text file needs an element type, as in 'f32[]=@{}'", path);
    return ParseTextTable(NamingFile(path, [&] { return DecodeText(std::move(bytes)); }), path,
                          *type, warn);
  }
  for (const char* container : {".npz", ".xlsx", ".xls", ".ods"}) {
    if (extension != container) continue;
    Fail(
        ErrorCode::kInvalidData,
        "{}: {} files are not read\n  note: save the values as .npy or .csv, or name the file .bin "
        "to pass its bytes",
        path, extension);
  }
  Array array = NamingFile(path, [&] {
    if (IsPngFile(path)) return ConvertPicture(ParsePng(bytes), type);
    if (extension != ".npy") return Array{type.value_or(NumberType{}), std::move(bytes)};
    Array stored = ParseNpy(std::move(bytes));
    return type ? Convert(std::move(stored), *type) : std::move(stored);
  });
  if (array.bytes.empty()) Fail(ErrorCode::kInvalidData, "{} holds no values", path);
  if (array.bytes.size() % array.type.bytes() != 0) {
    Fail(ErrorCode::kInvalidData,
         "{} has {} bytes, which is not a whole number of {} values\n"
         "  note: only .csv, .tsv and .txt files are read as text",
         path, array.bytes.size(), array.type.name());
  }
  return array;
}

bool IsPngFile(const std::string& path) { return ExtensionOf(path) == ".png"; }

std::string FormatDataFile(const std::string& path, const Array& array) {
  if (IsPngFile(path)) return FormatPng(array);
  const std::string extension = ExtensionOf(path);
  if (const auto separator = TextSeparator(extension)) return FormatTextTable(array, *separator);
  return extension == ".npy" ? FormatNpy(array) : array.bytes;
}

}  // namespace clprintf2vk

#include "tools/arguments/data_file.h"

#include <algorithm>
#include <cctype>
#include <utility>

#include "runner/platform/files.h"
#include "tools/arguments/convert.h"
#include "tools/arguments/match_columns.h"
#include "tools/arguments/npy.h"
#include "tools/arguments/png_file.h"
#include "tools/arguments/text_table.h"
#include "tools/arguments/usage_error.h"

namespace clprintf2vk {
namespace {

enum class Format { kRaw, kText, kNpy, kPng };

constexpr std::string_view kPngMagic = "\x89PNG\r\n";
constexpr std::string_view kZipMagic = "PK\3\4";
constexpr size_t kBytesExamined = 1 << 16;
/// A lone digit beside a newline turns up in raw data by chance.
constexpr size_t kLeastBytesInRows = 4;

/// Formats that hold data, and whose bytes are never the values themselves.
constexpr std::string_view kForeignFormats[] = {
    ".npz",  ".json", ".jsonl", ".xlsx", ".xls",         ".ods",     ".h5",    ".hdf5",    ".nc",
    ".mat",  ".pt",   ".pth",   ".pkl",  ".safetensors", ".parquet", ".arrow", ".feather", ".jpg",
    ".jpeg", ".bmp",  ".gif",   ".tif",  ".tiff",        ".webp",    ".exr",   ".ppm",     ".pgm",
    ".pfm",  ".wav",  ".zip",   ".gz",   ".bz2",         ".xz",      ".zst"};
/// A kernel may well read the bytes of these, but nobody expects raw numbers in one.
constexpr std::string_view kDocumentFormats[] = {".text", ".tab",  ".log", ".md",   ".html",
                                                 ".xml",  ".yaml", ".yml", ".toml", ".pdf"};

std::optional<char> TextSeparator(std::string_view extension) {
  if (extension == ".csv") return ',';
  if (extension == ".tsv") return '\t';
  if (extension == ".txt") return ' ';
  return std::nullopt;
}

bool IsNamedRaw(const std::string& path) {
  return ExtensionOf(path) == ".bin" || ExtensionOf(path) == ".raw";
}

std::string NameOf(const std::string& path) {
  return path == kStandardStream ? "standard input" : path;
}

bool IsRowOfNumbers(std::string_view line) {
  constexpr std::string_view kBetween = ",; \t\"[]";
  size_t start = line.find_first_not_of(kBetween);
  if (start == std::string_view::npos) return false;
  while (start != std::string_view::npos) {
    const size_t end = line.find_first_of(kBetween, start);
    if (!IsNumber(line.substr(start, end - start))) return false;
    start = line.find_first_not_of(kBetween, end);
  }
  return true;
}

/// Raw numbers are often printable, as the float 0.9 is "fff?", so text must show more than that.
/// Under a name that says raw it must have a row of numbers and a separator.
bool IsText(const std::string& path, std::string_view bytes) {
  std::string text(bytes.substr(0, kBytesExamined));
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    // Enough of UTF-16 to know it by. Raw numbers may start so too, and then are no text.
    const size_t high = text[0] == '\xFF' ? 1 : 0;
    std::string narrow;
    for (size_t i = 2; i + 1 < text.size(); i += 2)
      narrow += text[i + high] == 0 ? text[i + 1 - high] : '\xFF';
    text = narrow;
  } else {
    text = DecodeText(std::move(text));
  }
  const auto is_control = [](unsigned char c) {
    return c < ' ' && std::isspace(c) == 0 && c != '\x1A';
  };
  if (std::ranges::any_of(text, is_control)) return false;
  const bool has_separator = text.find_first_of(" \t\r\n,;") != std::string::npos;
  if (!has_separator) return !IsNamedRaw(path) && IsNumber(text);
  const auto is_ascii = [](unsigned char c) { return c < 0x80; };
  if (!IsNamedRaw(path) && std::ranges::all_of(text, is_ascii)) return true;
  size_t bytes_in_rows = 0;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
    if (IsRowOfNumbers(line)) bytes_in_rows += line.size() + 1;
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
  }
  return bytes_in_rows >= kLeastBytesInRows;
}

/// `wants_bytes` means that text is taken as it is, unless its name says that it holds numbers.
Format FormatOf(const std::string& path, std::string_view bytes, bool wants_bytes) {
  const std::string extension = ExtensionOf(path);
  if (TextSeparator(extension)) return Format::kText;
  if (extension == ".npy") return Format::kNpy;
  if (IsPngFile(path)) return Format::kPng;
  if (std::ranges::count(kForeignFormats, extension) != 0) {
    Fail(
        ErrorCode::kInvalidData,
        "{}: {} files are not read\n  note: save the values as .npy or .csv, or name the file .bin "
        "to pass its bytes",
        path, extension);
  }
  if (IsNamedRaw(path) && wants_bytes) return Format::kRaw;
  if (bytes.starts_with(kNpyMagic)) return Format::kNpy;
  if (IsNamedRaw(path)) {
    RefuseText(path, bytes);
    return Format::kRaw;
  }
  if (bytes.starts_with(kPngMagic)) return Format::kPng;
  if (wants_bytes) return Format::kRaw;
  if (bytes.starts_with(kZipMagic)) {
    Fail(ErrorCode::kInvalidData,
         "{} is an archive, such as a .npz or .xlsx file\n  note: save the values as .npy or .csv",
         NameOf(path));
  }
  return IsText(path, bytes) ? Format::kText : Format::kRaw;
}

auto NamingFile(const std::string& path, const auto& read) {
  try {
    return read();
  } catch (const Error& error) {
    Fail(error.code(), "{}: {}", NameOf(path), error.what());
  }
}

Array ParseRaw(const std::string& path, std::string bytes, const Array& model) {
  Array array = model.EmptyCopy();
  array.bytes = std::move(bytes);
  array.is_from_raw_file = true;
  if (array.bytes.size() % array.element_bytes() != 0) {
    Fail(ErrorCode::kInvalidData,
         "{} has {} bytes, which is not a whole number of {}\n"
         "  note: if it is text, name it .csv, .tsv or .txt",
         NameOf(path), array.bytes.size(),
         array.record ? fmt::format("structs of {} bytes", array.record->size)
                      : array.type.name() + " values");
  }
  return array;
}

/// For a format that states the type of its values. `model` is null if that type is wanted.
Array ParseTyped(const std::string& path, std::string bytes, Format format, const Array* model,
                 const WarningCallback& warn) {
  Array stored = format == Format::kPng ? ParsePng(bytes) : ParseNpy(std::move(bytes));
  if (model == nullptr) return stored;
  if (format == Format::kPng && model->type.is_float()) stored = NormalizeSamples(stored);
  if (stored.record && model->record) {
    if (const auto doubt = DoubtAboutOrder(NameOf(path), *stored.record, *model->record))
      warn(*doubt);
  }
  return Convert(std::move(stored), *model);
}

/// `model` is null if the file's own type is wanted.
Array Parse(const std::string& path, std::string bytes, const Array* model,
            const WarningCallback& warn) {
  const bool wants_bytes = model == nullptr || (!model->record && model->type.bits == 8);
  const Format format = FormatOf(path, bytes, wants_bytes);
  if (format == Format::kText) {
    if (model == nullptr) FailUsage("a text file needs an element type, as in 'f32[]=@{}'", path);
    return ParseTextTable(NamingFile(path, [&] { return DecodeText(std::move(bytes)); }),
                          NameOf(path), *model, warn);
  }
  if (format == Format::kRaw && model != nullptr && !IsNamedRaw(path) && IsText(path, bytes) &&
      IsRowOfNumbers(std::string_view(bytes).substr(0, bytes.find_first_of("\r\n")))) {
    warn(
        fmt::format("{} was taken as bytes, and not as the numbers that they spell\n"
                    "  note: a file named .txt is read as numbers, and one named .bin as bytes",
                    NameOf(path)));
  }
  Array array = format == Format::kRaw
                    ? ParseRaw(path, std::move(bytes), model != nullptr ? *model : Array{})
                    : NamingFile(path, [&] {
                        return ParseTyped(path, std::move(bytes), format, model, warn);
                      });
  if (array.bytes.empty()) Fail(ErrorCode::kInvalidData, "{} holds no values", NameOf(path));
  return array;
}

}  // namespace

Array ParseDataFileAs(const std::string& path, std::string bytes, const Array& model,
                      const WarningCallback& warn) {
  return Parse(path, std::move(bytes), &model, warn);
}

Array ParseDataFile(const std::string& path, std::string bytes, std::optional<NumberType> type,
                    const WarningCallback& warn) {
  return type ? ParseDataFileAs(path, std::move(bytes), {*type}, warn)
              : Parse(path, std::move(bytes), nullptr, warn);
}

void RefuseText(const std::string& path, std::string_view bytes) {
  if (!IsText(path, bytes)) return;
  Fail(ErrorCode::kInvalidData,
       "{} holds text, and not raw numbers\n  note: {}, or write 'u8[]=@{}' to pass its bytes",
       NameOf(path),
       IsNamedRaw(path) ? "name it .txt" : fmt::format("give a type, as in 'f32[]=@{}'", path),
       path);
}

bool IsPngFile(const std::string& path) { return ExtensionOf(path) == ".png"; }

void CheckFitsDataFile(const std::string& path, const Array& array) {
  if (IsPngFile(path)) CheckFitsPng(array);
  const std::string extension = ExtensionOf(path);
  if (std::ranges::count(kForeignFormats, extension) != 0 ||
      std::ranges::count(kDocumentFormats, extension) != 0) {
    FailUsage(
        "{}: {} files are not written\n  note: name it .npy, .csv, .tsv, .txt or .png, or .bin for "
        "raw bytes{}",
        path, extension,
        extension.starts_with(".json") ? "\n  note: --print with --json writes JSON" : "");
  }
}

std::string FormatDataFile(const std::string& path, const Array& array) {
  if (IsPngFile(path)) return FormatPng(array);
  const std::string extension = ExtensionOf(path);
  if (const auto separator = TextSeparator(extension)) return FormatTextTable(array, *separator);
  return extension == ".npy" ? FormatNpy(array) : array.bytes;
}

}  // namespace clprintf2vk

#include "tools/arguments/npy.h"

#include <algorithm>

#include "clprintf2vk/fail.h"
#include "tools/arguments/convert.h"
#include "tools/arguments/npy_type.h"

namespace clprintf2vk {
namespace {

constexpr size_t kNowhere = std::string_view::npos;
constexpr size_t kLengthOffset = kNpyMagic.size() + 2;
constexpr size_t kHeaderAlignment = 64;

/// The header is a Python dictionary. Gives the text from one key's value to the end. A field may
/// have the key's name, but no colon follows that.
std::string_view ValueOf(std::string_view header, std::string_view key) {
  for (size_t at = header.find(key); at != kNowhere; at = header.find(key, at + 1)) {
    const size_t colon = header.find_first_not_of("'\" ", at + key.size());
    if (colon == kNowhere || header[colon] != ':') continue;
    return header.substr(std::min(header.find_first_not_of(" \t\r\n", colon + 1), header.size()));
  }
  FailDamagedNpy();
}

/// Before version 3 a header is Latin-1, whose codes are Unicode's first.
std::string FromLatin1(std::string_view text) {
  std::string utf8;
  for (const unsigned char c : text) {
    if (c >= 0x80) utf8 += static_cast<char>(0xC0 | c >> 6);
    utf8 += static_cast<char>(c >= 0x80 ? c & 0xBF : c);
  }
  return utf8;
}

void SwapBytes(std::string& bytes, const NpyType& type) {
  if (type.big_endian_columns.empty()) return;
  for (size_t start = 0; start < bytes.size(); start += type.record.size) {
    for (const size_t index : type.big_endian_columns) {
      const Column& column = type.record.columns[index];
      char* scalar = &bytes[start + column.offset];
      std::reverse(scalar, scalar + column.type.bytes());
    }
  }
}

/// Reorders elements whose first index runs fastest, so that the last does.
std::string ToCOrder(std::string_view data, std::vector<uint64_t> shape, size_t element) {
  std::erase(shape, 1);
  if (shape.size() < 2 || data.empty()) return std::string(data);
  std::vector<size_t> strides{element};
  for (const uint64_t extent : shape) strides.push_back(strides.back() * extent);

  std::string ordered(data.size(), '\0');
  std::vector<uint64_t> index(shape.size());
  size_t from = 0;
  for (size_t to = 0; to < ordered.size(); to += element) {
    std::memcpy(&ordered[to], &data[from], element);
    for (size_t axis = shape.size(); axis-- > 0;) {
      from += strides[axis];
      if (++index[axis] < shape[axis]) break;
      from -= strides[axis + 1];
      index[axis] = 0;
    }
  }
  return ordered;
}

}  // namespace

Array ParseNpy(std::string file) {
  if (file.starts_with("PK"))
    Fail(ErrorCode::kInvalidData, "this is a .npz archive\n  note: save one array with np.save");
  if (!file.starts_with(kNpyMagic))
    Fail(ErrorCode::kInvalidData, "not a NumPy file: the magic number is missing");
  if (file.size() < kLengthOffset + 4) FailDamagedNpy();
  const int version = static_cast<unsigned char>(file[kNpyMagic.size()]);
  if (version < 1 || version > 3)
    Fail(ErrorCode::kInvalidData, ".npy version {} is not supported", version);
  const size_t length_bytes = version == 1 ? 2 : 4;
  size_t length = 0;
  std::memcpy(&length, &file[kLengthOffset], length_bytes);
  const size_t data_start = kLengthOffset + length_bytes + length;
  if (data_start > file.size())
    Fail(ErrorCode::kInvalidData, "the file is truncated: it ends inside its header");

  const std::string_view stored = std::string_view(file).substr(data_start - length, length);
  const std::string header = version < 3 ? FromLatin1(stored) : std::string(stored);
  std::string_view type_text = ValueOf(header, "descr");
  const NpyType type = TakeNpyType(type_text);
  const std::string_view order = ValueOf(header, "fortran_order");
  const bool fortran = order.starts_with("True");
  if (!fortran && !order.starts_with("False")) FailDamagedNpy();
  std::string_view shape_text = ValueOf(header, "shape");
  Array array{.shape = TakeNpyShape(shape_text)};

  const size_t element = type.record.size;
  uint64_t size = element;
  for (const uint64_t extent : array.shape) {
    if (__builtin_mul_overflow(size, extent, &size)) FailDamagedNpy();
  }
  if (size != file.size() - data_start) {
    Fail(ErrorCode::kInvalidData, "the array's shape needs {} bytes, and the file has {}", size,
         file.size() - data_start);
  }
  if (fortran) {
    array.bytes = ToCOrder(std::string_view(file).substr(data_start), array.shape, element);
  } else {
    array.bytes = std::move(file.erase(0, data_start));
  }
  SwapBytes(array.bytes, type);
  if (type.is_record) {
    array.record = type.record;
  } else {
    array.type = type.record.columns[0].type;
    if (const size_t parts = type.record.columns.size(); parts > 1) array.shape.push_back(parts);
  }
  return array;
}

std::string FormatNpy(const Array& array) {
  std::string shape = array.shape.empty() ? fmt::format("{},", array.size()) : "";
  for (const uint64_t extent : array.shape) shape += fmt::format("{},", extent);
  std::string header =
      fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': ({}), }}",
                  array.record ? array.record->npy_type : "'" + NpyCode(array.type) + "'", shape);
  // Version 3 has UTF-8, and room for a long header.
  const bool is_plain = header.size() < UINT16_MAX - kHeaderAlignment &&
                        std::ranges::all_of(header, [](unsigned char c) { return c < 0x80; });
  const size_t length_bytes = is_plain ? 2 : 4;
  const size_t unpadded = kLengthOffset + length_bytes + header.size() + 1;
  header.append(-unpadded % kHeaderAlignment, ' ').push_back('\n');

  std::string file(kNpyMagic);
  file.append({static_cast<char>(is_plain ? 1 : 3), 0});
  for (size_t i = 0; i < length_bytes; ++i) file += static_cast<char>(header.size() >> 8 * i);
  file += header;
  if (!array.record) return file.append(array.bytes);
  Record saved = *array.record;
  saved.size = saved.npy_size;
  for (Column& column : saved.columns) column.offset = column.npy_offset;
  return file.append(MoveColumns(array, saved).bytes);
}

}  // namespace clprintf2vk

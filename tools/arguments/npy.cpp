#include "tools/arguments/npy.h"

#include <algorithm>
#include <charconv>

#include "clprintf2vk/fail.h"

namespace clprintf2vk {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr size_t kLengthOffset = kMagic.size() + 2;
constexpr size_t kHeaderAlignment = 64;
constexpr size_t kMaxDimensions = 64;

[[noreturn]] void FailDamaged() { Fail(ErrorCode::kInvalidData, "the .npy header is damaged"); }

std::string_view SkipSpaces(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
}

/// The header is a Python dictionary. Gives the text from one key's value to the end.
std::string_view ValueOf(std::string_view header, std::string_view key) {
  const size_t colon = header.find(':', header.find(key));
  if (colon == std::string_view::npos) FailDamaged();
  return SkipSpaces(header.substr(colon + 1));
}

struct DataType {
  NumberType scalar;
  bool big_endian = false;
  bool complex = false;
};

DataType ParseDataType(std::string_view value) {
  if (value.starts_with('[')) {
    Fail(ErrorCode::kInvalidData,
         "arrays of records are not supported\n  note: save the bytes with array.tofile()");
  }
  if (!value.starts_with('\'') && !value.starts_with('"')) FailDamaged();
  const std::string_view name = value.substr(1, value.find(value[0], 1) - 1);
  const std::string_view code = name.substr(std::min(name.find_first_not_of("<>|="), name.size()));
  const bool big_endian = name.starts_with('>');
  if (code == "b1") return {{NumberType::Kind::kUnsigned, 8}};
  if (code == "c8") return {{NumberType::Kind::kFloat, 32}, big_endian, true};
  if (code == "c16") return {{NumberType::Kind::kFloat, 64}, big_endian, true};
  if (code.size() == 2) {
    const auto scalar = NumberType::Named(fmt::format("{}{}", code[0], 8 * (code[1] - '0')));
    if (scalar) return {*scalar, big_endian};
  }
  Fail(ErrorCode::kInvalidData,
       "NumPy's type {} is not supported\n  note: convert the array with astype()", Quoted(name));
}

std::vector<uint64_t> ParseShape(std::string_view value) {
  if (!value.starts_with('(')) FailDamaged();
  std::vector<uint64_t> shape;
  for (value = SkipSpaces(value.substr(1)); !value.starts_with(')');) {
    const auto [stop, error] =
        std::from_chars(value.data(), value.data() + value.size(), shape.emplace_back());
    if (error != std::errc() || shape.size() > kMaxDimensions) FailDamaged();
    value.remove_prefix(stop - value.data());
    if (value.starts_with('L')) value.remove_prefix(1);  // Python 2's long.
    value = SkipSpaces(value);
    if (value.starts_with(',')) value = SkipSpaces(value.substr(1));
  }
  return shape;
}

template <typename Word>
void SwapBytes(std::string& bytes) {
  for (char* word = bytes.data(); word != bytes.data() + bytes.size(); word += sizeof(Word)) {
    std::reverse(word, word + sizeof(Word));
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
  if (!file.starts_with(kMagic))
    Fail(ErrorCode::kInvalidData, "not a NumPy file: the magic number is missing");
  if (file.size() < kLengthOffset + 4) FailDamaged();
  const int version = static_cast<unsigned char>(file[kMagic.size()]);
  if (version < 1 || version > 3)
    Fail(ErrorCode::kInvalidData, ".npy version {} is not supported", version);
  const size_t length_bytes = version == 1 ? 2 : 4;
  size_t length = 0;
  std::memcpy(&length, &file[kLengthOffset], length_bytes);
  const size_t data_start = kLengthOffset + length_bytes + length;
  if (data_start > file.size())
    Fail(ErrorCode::kInvalidData, "the file is truncated: it ends inside its header");

  const std::string_view header = std::string_view(file).substr(data_start - length, length);
  const DataType type = ParseDataType(ValueOf(header, "descr"));
  const std::string_view order = ValueOf(header, "fortran_order");
  const bool fortran = order.starts_with("True");
  if (!fortran && !order.starts_with("False")) FailDamaged();
  Array array{type.scalar, {}, ParseShape(ValueOf(header, "shape"))};

  const size_t element = type.scalar.bytes() * (type.complex ? 2 : 1);
  uint64_t size = element;
  for (const uint64_t extent : array.shape) {
    if (__builtin_mul_overflow(size, extent, &size)) FailDamaged();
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
  if (type.big_endian && array.type.bits == 16) SwapBytes<uint16_t>(array.bytes);
  if (type.big_endian && array.type.bits == 32) SwapBytes<uint32_t>(array.bytes);
  if (type.big_endian && array.type.bits == 64) SwapBytes<uint64_t>(array.bytes);
  if (type.complex) array.shape.push_back(2);
  return array;
}

std::string FormatNpy(const Array& array) {
  std::string shape = array.shape.empty() ? fmt::format("{},", array.size()) : "";
  for (const uint64_t extent : array.shape) shape += fmt::format("{},", extent);
  std::string header = fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': ({}), }}",
                                   array.type.bits == 8 ? '|' : '<', array.type.name()[0],
                                   array.type.bytes(), shape);
  const size_t unpadded = kLengthOffset + 2 + header.size() + 1;
  header.append(-unpadded % kHeaderAlignment, ' ').push_back('\n');

  std::string file(kMagic);
  file.append({1, 0, static_cast<char>(header.size()), static_cast<char>(header.size() >> 8)});
  return file.append(header).append(array.bytes);
}

}  // namespace clprintf2vk

#pragma once

#include <cstring>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "tools/arguments/number.h"
#include "tools/arguments/record.h"

namespace clprintf2vk {

/// A buffer argument's data: little-endian elements in C order.
struct Array {
  NumberType type;
  std::string bytes{};
  std::vector<uint64_t> shape{};  ///< For printing and saving. Empty means flat.
  std::string channels{};         ///< A colour image's, such as "bgra", for saving it as a picture.
  std::optional<Record> record{};  ///< Set if the elements are structs, and `type` is then u8.
  bool is_from_raw_file = false;
  uint64_t text_columns = 0;  ///< The numbers in each row of a text file, if all have as many.

  /// An array with no values yet, whose elements are like this one's.
  Array EmptyCopy() const { return {.type = type, .record = record}; }
  Record layout() const { return record ? *record : Record::Of(type); }
  size_t element_bytes() const { return record ? record->size : type.bytes(); }
  size_t size() const { return bytes.size() / element_bytes(); }
  void Resize(size_t elements) { bytes.resize(elements * element_bytes()); }

  // For an array of numbers.
  uint64_t operator[](size_t index) const { return BitsAt(index * type.bytes(), type); }
  void Append(uint64_t bits) { bytes.append(reinterpret_cast<const char*>(&bits), type.bytes()); }

  // For any array, with a column of its layout.
  uint64_t Get(size_t index, const Column& column) const {
    return BitsAt(index * element_bytes() + column.offset, column.type);
  }
  void Set(size_t index, const Column& column, uint64_t bits) {
    std::memcpy(&bytes[index * element_bytes() + column.offset], &bits, column.type.bytes());
  }

  uint64_t BitsAt(size_t offset, NumberType scalar) const {
    uint64_t bits = 0;
    std::memcpy(&bits, bytes.data() + offset, scalar.bytes());
    return bits;
  }
};

using WarningCallback = std::function<void(std::string_view)>;

}  // namespace clprintf2vk

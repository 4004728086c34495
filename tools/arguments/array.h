#pragma once

#include <cstring>
#include <functional>
#include <string>
#include <vector>

#include "tools/arguments/number.h"

namespace clprintf2vk {

/// A buffer argument's data: little-endian elements in C order.
struct Array {
  NumberType type;
  std::string bytes{};
  std::vector<uint64_t> shape{};  ///< For printing and saving. Empty means flat.
  std::string channels{};         ///< A colour image's, such as "bgra", for saving it as a picture.

  size_t size() const { return bytes.size() / type.bytes(); }

  uint64_t operator[](size_t index) const {
    uint64_t bits = 0;
    std::memcpy(&bits, bytes.data() + index * type.bytes(), type.bytes());
    return bits;
  }

  void Append(uint64_t bits) { bytes.append(reinterpret_cast<const char*>(&bits), type.bytes()); }
};

using WarningCallback = std::function<void(std::string_view)>;

}  // namespace clprintf2vk

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tools/arguments/record.h"

// The values in a .npy header, which are Python literals. Each function that reads one removes it
// from `text`, and throws Error.

namespace clprintf2vk {

struct NpyType {
  Record record;  ///< For a number, a column, or two if it is complex.
  bool is_record = false;
  std::vector<size_t> big_endian_columns;
};

NpyType TakeNpyType(std::string_view& text);
std::vector<uint64_t> TakeNpyShape(std::string_view& text);

/// Such as "<f4".
std::string NpyCode(NumberType type);

[[noreturn]] void FailDamagedNpy();

}  // namespace clprintf2vk

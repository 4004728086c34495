#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tools/arguments/number.h"

namespace clprintf2vk {

/// One scalar of a record.
struct Column {
  std::string name;  ///< Such as "mass", "position[2]" or "box.low".
  NumberType type;
  uint32_t offset = 0;
  uint32_t npy_offset = 0;
};

/// The layout of a struct: as the kernel sees it, and as a .npy file holds it. The two differ where
/// a file came without the padding that C has.
struct Record {
  std::vector<Column> columns;
  uint32_t size = 0;
  uint32_t npy_size = 0;
  std::string npy_type{};  ///< In Python's notation, little-endian.

  /// A lone number.
  static Record Of(NumberType type);
  /// Members without names are called f0, f1 and so on, as in NumPy.
  static Record Of(const StructLayout& layout);

  /// "{i32 at 0, f32 at 4} in 8 bytes"
  std::string Describe() const;
};

/// Whether a kernel that expects one type reads the other rightly. Signs are not compared, since a
/// module seldom tells them.
bool IsSameKind(NumberType a, NumberType b);

/// Whether it is none, or such as "f0" or "f1[2]", which stand for a member that has no name.
bool IsMadeUpName(std::string_view name);

}  // namespace clprintf2vk

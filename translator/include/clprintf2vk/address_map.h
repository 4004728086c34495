#pragma once

#include <cstdint>

// A 32-bit module computes with the same 64-bit pointers as any other (pointer.h). Where one is
// stored, cast to an integer or printed, it becomes an address in a 32-bit space of our own, in
// which each object has a place. Translation places the variables, and the host the buffers.
//
// A kernel that converts a pointer into global memory has the launch field kAddressMap. It is the
// device address of an array of AddressMapRow. Row 0 holds the number of rows, itself included, in
// `pointer`. The others are the buffers and program-scope variables that the kernel may reach.

namespace clprintf2vk {

struct AddressMapRow {
  uint64_t pointer = 0;  ///< As a buffer argument would hold it.
  uint32_t size = 0;
  uint32_t address = 0;
};

/// An address this near to a buffer still belongs to it, so buffers lie twice as far apart.
inline constexpr uint32_t kAddressMargin = 256 << 10;
/// A program-scope variable lies at its offset from here. Buffers follow them.
inline constexpr uint32_t kProgramDataAddress = 1 << 20;
/// Buffers end before this, where local and private variables start.
inline constexpr uint32_t kVariablesAddress = 0xE0000000;
/// Offsets are signed, so no buffer can be larger.
inline constexpr uint32_t kMax32BitBufferBytes = 0x7FFFFFFF;

// Under Translation::maps_host_addresses a 64-bit module converts at the same points, to and from
// the addresses that the host knows its objects by. Local and private pointers stay as they are.
// kAddressMap then leads to an array of HostAddressRow, with as many rows as the object table.

struct HostAddressRow {
  // These three are in the order of `start`. Rows of zeros come first, and there is at least one.
  uint64_t start = 0;
  uint64_t size = 0;
  uint64_t pointer = 0;
  /// The address of the object whose number is this row's. In row 0, the number of rows.
  uint64_t of_object = 0;
};

/// An address of no object, below the end, is kept at that offset from here, where no object is.
inline constexpr uint64_t kForeignPointers = uint64_t{0x3FFF} << 48;
inline constexpr uint64_t kForeignAddressesEnd = uint64_t{1} << 48;

}  // namespace clprintf2vk

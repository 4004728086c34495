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

}  // namespace clprintf2vk

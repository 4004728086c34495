#pragma once

#include <cstdint>

// A pointer is 64 bits, and the top two give its space: 01 local, 10 private, otherwise global.
//
// Local and private pointers, and in a checked module global ones too, name their object:
//
//   space (2 bits) | object number (22 bits) | offset + kOffsetBias (40 bits)
//
// so an access that strays is still known to belong to the object it came from. Object 0 is never
// used, which keeps null and small integers invalid.
//
// - A local or private object n is Kernel::checked_variables[n - 1].
// - A global object n is Reflection::program_variables[n - 1]; the host numbers the buffers after
//   them. It writes such pointers into arguments and relocations, and passes a table of 64-bit
//   pairs: entry n is the object's device address and size, and entry 0 is the entry count and 0.

namespace clprintf2vk {

inline constexpr unsigned kPointerTagShift = 62;
inline constexpr uint64_t kLocalTag = 1;
inline constexpr uint64_t kPrivateTag = 2;
inline constexpr unsigned kObjectShift = 40;
inline constexpr uint64_t kOffsetBias = uint64_t{1} << (kObjectShift - 1);

constexpr uint64_t ObjectPointer(uint64_t tag, uint64_t object) {
  return tag << kPointerTagShift | object << kObjectShift | kOffsetBias;
}

constexpr uint64_t PointerTag(uint64_t pointer) { return pointer >> kPointerTagShift; }

constexpr uint64_t PointerObject(uint64_t pointer) { return pointer << 2 >> (kObjectShift + 2); }

constexpr int64_t PointerOffset(uint64_t pointer) {
  return static_cast<int64_t>((pointer & (2 * kOffsetBias - 1)) - kOffsetBias);
}

}  // namespace clprintf2vk

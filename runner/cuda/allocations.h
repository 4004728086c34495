#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "clprintf2vk/runtime.h"

namespace clprintf2vk::cuda {

enum class MemoryKind { kDevice, kSymbol, kManaged, kPinned };

/// Where a pointer of the program's points.
struct Place {
  DeviceBuffer buffer;
  uint64_t offset = 0;
  MemoryKind kind = MemoryKind::kDevice;

  bool is_on_host() const { return kind == MemoryKind::kManaged || kind == MemoryKind::kPinned; }
  bool Holds(uint64_t size) const { return size <= buffer.size() - offset; }
};

/// The memory that the program has pointers to.
class Allocations {
 public:
  /// Null for no bytes.
  void* Allocate(uint64_t size, MemoryKind kind);
  /// Gives the program a pointer to memory that exists.
  void* Add(const DeviceBuffer& buffer, MemoryKind kind);
  /// For a pointer into an allocation, or just after one.
  std::optional<Place> Find(const void* pointer) const;
  /// For a pointer a little before one, as for an array that counts from 1. Its offset wraps.
  std::optional<Place> FindIfJustBefore(const void* pointer) const;
  void Remove(const void* pointer);
  void Clear() { by_address_.clear(); }

  uint64_t total_bytes() const;

 private:
  std::map<uintptr_t, Place> by_address_;
};

/// Throws a Refusal if there is not that much memory.
DeviceBuffer NewBuffer(uint64_t size, MemoryKind kind);

}  // namespace clprintf2vk::cuda

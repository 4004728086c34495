#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>

#include "clprintf2vk/runtime.h"
#include "runner/opencl/api.h"

namespace clprintf2vk::opencl {

inline constexpr cl_mem_migration_flags kMigrationFlags =
    CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;

/// A context's allocations under cl_intel_unified_shared_memory.
class UnifiedMemory {
 public:
  struct Allocation {
    DeviceBuffer buffer;
    uint64_t address = 0;
    cl_unified_shared_memory_type_intel type = 0;
    cl_mem_alloc_flags_intel flags = 0;
    cl_device_id device = nullptr;
  };

  void Add(Allocation allocation);
  /// Refuses a pointer that no allocation starts at.
  void Remove(const void* pointer);
  /// The one that `pointer` points into.
  std::optional<Allocation> Find(const void* pointer) const;

 private:
  mutable std::mutex mutex_;
  std::map<uint64_t, Allocation> allocations_;  ///< By address.
};

}  // namespace clprintf2vk::opencl

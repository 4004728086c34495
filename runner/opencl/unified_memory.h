#pragma once

#include <bit>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>

#include "clprintf2vk/runtime.h"
#include "runner/opencl/api.h"

namespace clprintf2vk::opencl {

inline constexpr cl_mem_migration_flags kMigrationFlags =
    CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;

inline uint64_t AddressOf(const void* pointer) { return std::bit_cast<uint64_t>(pointer); }

/// A context's allocations under cl_intel_unified_shared_memory, and those of clSVMAlloc.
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

/// Checks the request as cl_intel_unified_shared_memory says.
void* AllocateUnified(cl_context context, cl_unified_shared_memory_type_intel type,
                      cl_device_id device, const cl_mem_properties_intel* properties, size_t size,
                      cl_uint alignment);

}  // namespace clprintf2vk::opencl

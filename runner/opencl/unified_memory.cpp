#include "runner/opencl/unified_memory.h"

#include <bit>

#include "runner/opencl/device.h"
#include "runner/opencl/transfer.h"

namespace clprintf2vk::opencl {
namespace {

constexpr cl_mem_alloc_flags_intel kPlacementFlags =
    CL_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL | CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL;

Answer AllocationInfo(const std::optional<UnifiedMemory::Allocation>& found,
                      cl_mem_info_intel name) {
  switch (name) {
    case CL_MEM_ALLOC_TYPE_INTEL: return Uint(found ? found->type : CL_MEM_TYPE_UNKNOWN_INTEL);
    case CL_MEM_ALLOC_BASE_PTR_INTEL: return Ulong(found ? found->address : 0);
    case CL_MEM_ALLOC_SIZE_INTEL: return Size(found ? found->buffer.size() : 0);
    case CL_MEM_ALLOC_DEVICE_INTEL: return Pointer(found ? found->device : nullptr);
    case CL_MEM_ALLOC_FLAGS_INTEL: return Ulong(found ? found->flags : 0);
    default: Refuse(CL_INVALID_VALUE);
  }
}

}  // namespace

void UnifiedMemory::Add(Allocation allocation) {
  const std::lock_guard lock(mutex_);
  const uint64_t address = allocation.address;
  allocations_.emplace(address, std::move(allocation));
}

void UnifiedMemory::Remove(const void* pointer) {
  const std::lock_guard lock(mutex_);
  Require(pointer == nullptr || allocations_.erase(AddressOf(pointer)) == 1, CL_INVALID_VALUE);
}

std::optional<UnifiedMemory::Allocation> UnifiedMemory::Find(const void* pointer) const {
  const std::lock_guard lock(mutex_);
  const auto next = allocations_.upper_bound(AddressOf(pointer));
  if (next == allocations_.begin()) return std::nullopt;
  const Allocation& nearest = std::prev(next)->second;
  if (AddressOf(pointer) - nearest.address >= nearest.buffer.size()) return std::nullopt;
  return nearest;
}

void* AllocateUnified(cl_context context, cl_unified_shared_memory_type_intel type,
                      cl_device_id device, const cl_mem_properties_intel* properties, size_t size,
                      cl_uint alignment) {
  const auto owner = Context::From(context);
  if (device != nullptr || type == CL_MEM_TYPE_DEVICE_INTEL) Device::From(device);
  const DeviceLimits& limits = Device::Get().limits;
  Require(type == CL_MEM_TYPE_DEVICE_INTEL || limits.shares_host_memory, CL_INVALID_OPERATION);
  Require(std::popcount(alignment) <= 1 && alignment <= kLargestTypeBytes, CL_INVALID_VALUE);
  const cl_mem_alloc_flags_intel flags =
      Properties<cl_mem_properties_intel>(properties, {CL_MEM_ALLOC_FLAGS_INTEL},
                                          CL_INVALID_PROPERTY)
          .Find(CL_MEM_ALLOC_FLAGS_INTEL)
          .value_or(0);
  Require((flags & ~(kPlacementFlags | CL_MEM_ALLOC_WRITE_COMBINED_INTEL)) == 0 &&
              std::popcount(flags & kPlacementFlags) <= (type == CL_MEM_TYPE_SHARED_INTEL ? 1 : 0),
          CL_INVALID_PROPERTY);
  Require(size > 0 && size <= limits.max_buffer_bytes, CL_INVALID_BUFFER_SIZE);
  const DeviceBuffer buffer(hosted::Session::Get().runtime(), size,
                            type == CL_MEM_TYPE_DEVICE_INTEL ? DeviceBuffer::Memory::kDevice
                                                             : DeviceBuffer::Memory::kHost);
  const uint64_t address = buffer.address();
  owner->unified_memory().Add({buffer, address, type, flags, device});
  return std::bit_cast<void*>(address);
}

extern "C" {

void* clHostMemAllocINTEL(cl_context context, const cl_mem_properties_intel* properties,
                          size_t size, cl_uint alignment, cl_int* errcode_ret) {
  return Guard(errcode_ret, [&] {
    return AllocateUnified(context, CL_MEM_TYPE_HOST_INTEL, nullptr, properties, size, alignment);
  });
}

void* clDeviceMemAllocINTEL(cl_context context, cl_device_id device,
                            const cl_mem_properties_intel* properties, size_t size,
                            cl_uint alignment, cl_int* errcode_ret) {
  return Guard(errcode_ret, [&] {
    return AllocateUnified(context, CL_MEM_TYPE_DEVICE_INTEL, device, properties, size, alignment);
  });
}

void* clSharedMemAllocINTEL(cl_context context, cl_device_id device,
                            const cl_mem_properties_intel* properties, size_t size,
                            cl_uint alignment, cl_int* errcode_ret) {
  return Guard(errcode_ret, [&] {
    return AllocateUnified(context, CL_MEM_TYPE_SHARED_INTEL, device, properties, size, alignment);
  });
}

cl_int clMemFreeINTEL(cl_context context, void* ptr) {
  return Guard([&] { Context::From(context)->unified_memory().Remove(ptr); });
}

cl_int clMemBlockingFreeINTEL(cl_context context, void* ptr) {
  return Guard([&] {
    const auto owner = Context::From(context);
    Scheduler::Get().Drain();
    hosted::Session::Get().Finish();
    owner->unified_memory().Remove(ptr);
  });
}

cl_int clGetMemAllocInfoINTEL(cl_context context, const void* ptr, cl_mem_info_intel param_name,
                              size_t param_value_size, void* param_value,
                              size_t* param_value_size_ret) {
  return Guard([&] {
    Reply{param_value_size, param_value, param_value_size_ret}.Send(
        AllocationInfo(Context::From(context)->unified_memory().Find(ptr), param_name));
  });
}

cl_int clEnqueueMemFillINTEL(cl_command_queue command_queue, void* dst_ptr, const void* pattern,
                             size_t pattern_size, size_t size, cl_uint num_events_in_wait_list,
                             const cl_event* event_wait_list, cl_event* event) {
  return Guard([&] {
    const auto queue = CommandQueue::From(command_queue);
    queue->Enqueue(CL_COMMAND_MEMFILL_INTEL, {num_events_in_wait_list, event_wait_list, event},
                   FillingMemory(*queue, dst_ptr, pattern, pattern_size, size));
  });
}

cl_int clEnqueueMemsetINTEL(cl_command_queue command_queue, void* dst_ptr, cl_int value,
                            size_t size, cl_uint num_events_in_wait_list,
                            const cl_event* event_wait_list, cl_event* event) {
  const auto byte = static_cast<cl_uchar>(value);
  return clEnqueueMemFillINTEL(command_queue, dst_ptr, &byte, 1, size, num_events_in_wait_list,
                               event_wait_list, event);
}

cl_int clEnqueueMemcpyINTEL(cl_command_queue command_queue, cl_bool blocking, void* dst_ptr,
                            const void* src_ptr, size_t size, cl_uint num_events_in_wait_list,
                            const cl_event* event_wait_list, cl_event* event) {
  return Guard([&] {
    const auto queue = CommandQueue::From(command_queue);
    queue->Enqueue(CL_COMMAND_MEMCPY_INTEL, {num_events_in_wait_list, event_wait_list, event},
                   CopyingMemory(*queue, dst_ptr, src_ptr, size), blocking != CL_FALSE);
  });
}

cl_int clEnqueueMigrateMemINTEL(cl_command_queue command_queue, const void* ptr, size_t /*size*/,
                                cl_mem_migration_flags flags, cl_uint num_events_in_wait_list,
                                const cl_event* event_wait_list, cl_event* event) {
  return Guard([&] {
    const auto queue = CommandQueue::From(command_queue);
    Require(ptr != nullptr && (flags & ~kMigrationFlags) == 0, CL_INVALID_VALUE);
    queue->Mark(CL_COMMAND_MIGRATEMEM_INTEL, {num_events_in_wait_list, event_wait_list, event});
  });
}

cl_int clEnqueueMemAdviseINTEL(cl_command_queue command_queue, const void* ptr, size_t /*size*/,
                               cl_mem_advice_intel /*advice*/, cl_uint num_events_in_wait_list,
                               const cl_event* event_wait_list, cl_event* event) {
  return Guard([&] {
    const auto queue = CommandQueue::From(command_queue);
    Require(ptr != nullptr, CL_INVALID_VALUE);
    queue->Mark(CL_COMMAND_MEMADVISE_INTEL, {num_events_in_wait_list, event_wait_list, event});
  });
}

}  // extern "C"

}  // namespace clprintf2vk::opencl

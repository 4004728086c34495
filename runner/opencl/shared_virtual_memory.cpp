// OpenCL's own shared virtual memory. It is unified shared memory by other names, so a device has
// it only if it works in the host's pages.

#include <bit>
#include <vector>

#include "runner/opencl/callback_thread.h"
#include "runner/opencl/device.h"
#include "runner/opencl/kernel.h"
#include "runner/opencl/transfer.h"

namespace clprintf2vk::opencl {
namespace {

void RequireSharing() { Require(Device::Get().limits.shares_host_memory, CL_INVALID_OPERATION); }

std::shared_ptr<CommandQueue> SharingQueue(cl_command_queue handle) {
  std::shared_ptr<CommandQueue> queue = CommandQueue::From(handle);
  RequireSharing();
  return queue;
}

}  // namespace

extern "C" {

void* clSVMAlloc(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
  return Guard(nullptr, [&] {
    const cl_svm_mem_flags access = flags & ~cl_svm_mem_flags{CL_MEM_SVM_FINE_GRAIN_BUFFER};
    Require(std::popcount(access) <= 1 && access <= CL_MEM_READ_ONLY, CL_INVALID_VALUE);
    return AllocateUnified(context, CL_MEM_TYPE_SHARED_INTEL, nullptr, nullptr, size, alignment);
  });
}

void clSVMFree(cl_context context, void* svm_pointer) { clMemFreeINTEL(context, svm_pointer); }

cl_int clEnqueueSVMFree(cl_command_queue command_queue, cl_uint num_svm_pointers,
                        void** svm_pointers,
                        void (*pfn_free_func)(cl_command_queue, cl_uint, void**, void*),
                        void* user_data, cl_uint num_events_in_wait_list,
                        const cl_event* event_wait_list, cl_event* event) {
  return Guard([&] {
    const auto queue = SharingQueue(command_queue);
    Require((num_svm_pointers == 0) == (svm_pointers == nullptr), CL_INVALID_VALUE);
    std::vector<void*> pointers(svm_pointers, svm_pointers + num_svm_pointers);
    const auto free = [=, context = queue->context()]() mutable {
      if (pfn_free_func != nullptr) {
        return CallHost([=]() mutable {
          pfn_free_func(command_queue, num_svm_pointers, pointers.data(), user_data);
        });
      }
      for (void* pointer : pointers) clSVMFree(context.get(), pointer);
    };
    queue->Enqueue(CL_COMMAND_SVM_FREE, {num_events_in_wait_list, event_wait_list, event},
                   OnHost(free));
  });
}

cl_int clEnqueueSVMMemcpy(cl_command_queue command_queue, cl_bool blocking_copy, void* dst_ptr,
                          const void* src_ptr, size_t size, cl_uint num_events_in_wait_list,
                          const cl_event* event_wait_list, cl_event* event) {
  return Guard([&] {
    const auto queue = SharingQueue(command_queue);
    queue->Enqueue(CL_COMMAND_SVM_MEMCPY, {num_events_in_wait_list, event_wait_list, event},
                   CopyingMemory(*queue, dst_ptr, src_ptr, size), blocking_copy != CL_FALSE);
  });
}

cl_int clEnqueueSVMMemFill(cl_command_queue command_queue, void* svm_ptr, const void* pattern,
                           size_t pattern_size, size_t size, cl_uint num_events_in_wait_list,
                           const cl_event* event_wait_list, cl_event* event) {
  return Guard([&] {
    const auto queue = SharingQueue(command_queue);
    queue->Enqueue(CL_COMMAND_SVM_MEMFILL, {num_events_in_wait_list, event_wait_list, event},
                   FillingMemory(*queue, svm_ptr, pattern, pattern_size, size));
  });
}

cl_int clEnqueueSVMMap(cl_command_queue command_queue, cl_bool blocking_map, cl_map_flags flags,
                       void* svm_ptr, size_t size, cl_uint num_events_in_wait_list,
                       const cl_event* event_wait_list, cl_event* event) {
  return Guard([&] {
    const auto queue = SharingQueue(command_queue);
    CheckMapFlags(flags);
    Require(svm_ptr != nullptr && size > 0, CL_INVALID_VALUE);
    queue->Mark(CL_COMMAND_SVM_MAP, {num_events_in_wait_list, event_wait_list, event},
                blocking_map != CL_FALSE);
  });
}

cl_int clEnqueueSVMUnmap(cl_command_queue command_queue, void* svm_ptr,
                         cl_uint num_events_in_wait_list, const cl_event* event_wait_list,
                         cl_event* event) {
  return Guard([&] {
    const auto queue = SharingQueue(command_queue);
    Require(svm_ptr != nullptr, CL_INVALID_VALUE);
    queue->Mark(CL_COMMAND_SVM_UNMAP, {num_events_in_wait_list, event_wait_list, event});
  });
}

cl_int clEnqueueSVMMigrateMem(cl_command_queue command_queue, cl_uint num_svm_pointers,
                              const void** svm_pointers, const size_t* sizes,
                              cl_mem_migration_flags flags, cl_uint num_events_in_wait_list,
                              const cl_event* event_wait_list, cl_event* event) {
  return Guard([&] {
    const auto queue = SharingQueue(command_queue);
    Require(num_svm_pointers > 0 && svm_pointers != nullptr && (flags & ~kMigrationFlags) == 0,
            CL_INVALID_VALUE);
    for (cl_uint i = 0; i < num_svm_pointers; ++i)
      Require(AreaAt(*queue, svm_pointers[i], sizes != nullptr ? sizes[i] : 0).has_value(),
              CL_INVALID_VALUE);
    queue->Mark(CL_COMMAND_SVM_MIGRATE_MEM, {num_events_in_wait_list, event_wait_list, event});
  });
}

cl_int clSetKernelArgSVMPointer(cl_kernel kernel, cl_uint arg_index, const void* arg_value) {
  return Guard([&] {
    const auto found = KernelObject::From(kernel);
    RequireSharing();
    found->SetPointer(arg_index, arg_value);
  });
}

}  // extern "C"

}  // namespace clprintf2vk::opencl

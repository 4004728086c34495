#include <algorithm>
#include <limits>

#include "runner/opencl/device.h"
#include "runner/opencl/kernel.h"

namespace clprintf2vk::opencl {
namespace {

void CheckLocalSize(const KernelObject& kernel, const Launch& launch) {
  const size_t limit = Device::Get().limits.max_group_items;
  const auto& required = kernel.signature().kernel.required_local_size;
  for (const uint64_t size : launch.local) Require(size <= limit, CL_INVALID_WORK_ITEM_SIZE);
  uint64_t items = 1;
  for (size_t i = 0; i < 3; ++i) {
    const bool is_used = i < launch.local.size();
    const uint64_t size = is_used ? launch.local[i] : 1;
    Require(size > 0 && (!required || (*required)[i] == size), CL_INVALID_WORK_GROUP_SIZE);
    Require(!is_used || !kernel.binary().needs_uniform_groups || launch.global[i] % size == 0,
            CL_INVALID_WORK_GROUP_SIZE);
    items *= size;
  }
  Require(items <= limit, CL_INVALID_WORK_GROUP_SIZE);
}

/// A null `global` has no work-items.
Launch RangeOf(const KernelObject& kernel, cl_uint dimensions, const size_t* offset,
               const size_t* global, const size_t* local) {
  Require(dimensions >= 1 && dimensions <= 3, CL_INVALID_WORK_DIMENSION);
  Launch launch{.global = std::vector<uint64_t>(dimensions)};
  if (global != nullptr) launch.global.assign(global, global + dimensions);
  if (offset != nullptr) launch.offset.assign(offset, offset + dimensions);
  for (size_t i = 0; i < launch.offset.size(); ++i)
    Require(launch.offset[i] <= std::numeric_limits<size_t>::max() - launch.global[i],
            CL_INVALID_GLOBAL_OFFSET);
  if (local != nullptr) {
    launch.local.assign(local, local + dimensions);
  } else if (const auto& required = kernel.signature().kernel.required_local_size) {
    launch.local.assign(required->begin(), required->begin() + dimensions);
  }
  return launch;
}

void EnqueueLaunch(cl_command_type type, cl_command_queue command_queue, cl_kernel handle,
                   cl_uint dimensions, const size_t* offset, const size_t* global,
                   const size_t* local, const Events& events) {
  const auto queue = CommandQueue::From(command_queue);
  const auto kernel = KernelObject::From(handle);
  Require(kernel->context() == queue->context(), CL_INVALID_CONTEXT);
  Launch launch = RangeOf(*kernel, dimensions, offset, global, local);
  const Context& context = *queue->context();
  KernelObject::Arguments arguments =
      context.TellingOfErrors([&] { return kernel->CurrentArguments(); });
  if (std::ranges::count(launch.global, 0) != 0) return queue->Mark(type, events);
  if (!launch.local.empty()) CheckLocalSize(*kernel, launch);
  auto issue = [translated = context.TellingOfErrors([&] { return kernel->Translated(); }),
                arguments = std::move(arguments),
                launch = std::move(launch)](hosted::Session& session) {
    return session.Enqueue(translated, arguments.values, launch);
  };
  queue->Enqueue(type, events, {.issue = std::move(issue), .is_launch = true});
}

}  // namespace

extern "C" {

cl_int clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
                              const size_t* global_work_offset, const size_t* global_work_size,
                              const size_t* local_work_size, cl_uint num_events_in_wait_list,
                              const cl_event* event_wait_list, cl_event* event) {
  return Guard([&] {
    EnqueueLaunch(CL_COMMAND_NDRANGE_KERNEL, command_queue, kernel, work_dim, global_work_offset,
                  global_work_size, local_work_size,
                  {num_events_in_wait_list, event_wait_list, event});
  });
}

cl_int clEnqueueTask(cl_command_queue command_queue, cl_kernel kernel,
                     cl_uint num_events_in_wait_list, const cl_event* event_wait_list,
                     cl_event* event) {
  const size_t one = 1;
  return Guard([&] {
    EnqueueLaunch(CL_COMMAND_TASK, command_queue, kernel, 1, nullptr, &one, &one,
                  {num_events_in_wait_list, event_wait_list, event});
  });
}

}  // extern "C"

}  // namespace clprintf2vk::opencl

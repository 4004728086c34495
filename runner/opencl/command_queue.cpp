#include "runner/opencl/command_queue.h"

#include <algorithm>
#include <functional>
#include <string>
#include <utility>

#include "runner/opencl/callback_thread.h"
#include "runner/opencl/device.h"

namespace clprintf2vk::opencl {
namespace {

constexpr cl_command_queue_properties kHostFlags =
    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;
constexpr cl_command_queue_properties kDeviceFlags =
    CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT;

std::vector<std::shared_ptr<Event>> WaitListOf(const Events& events,
                                               const std::shared_ptr<Context>& context) {
  Require((events.awaited_count == 0) == (events.awaited == nullptr), CL_INVALID_EVENT_WAIT_LIST);
  std::vector<std::shared_ptr<Event>> list;
  for (cl_event handle : std::span(events.awaited, events.awaited_count)) {
    list.push_back(Event::From(handle, CL_INVALID_EVENT_WAIT_LIST));
    Require(list.back()->context() == context, CL_INVALID_CONTEXT);
  }
  return list;
}

}  // namespace

CommandQueue::CommandQueue(std::shared_ptr<Context> context, cl_command_queue_properties flags,
                           Properties<cl_queue_properties> properties)
    : context_(std::move(context)), flags_(flags), properties_(std::move(properties)) {}

Answer CommandQueue::Info(cl_command_queue_info name) const {
  switch (name) {
    case CL_QUEUE_CONTEXT: return Pointer(context_->handle());
    case CL_QUEUE_DEVICE: return Pointer(&Device::Get());
    case CL_QUEUE_REFERENCE_COUNT: return ReferenceCount();
    case CL_QUEUE_PROPERTIES: return Ulong(flags_);
    case CL_QUEUE_PROPERTIES_ARRAY: return List(properties_.words());
    case CL_QUEUE_DEVICE_DEFAULT: return Pointer(nullptr);
    case CL_QUEUE_SIZE: Refuse(CL_INVALID_COMMAND_QUEUE);
    default: Refuse(CL_INVALID_VALUE);
  }
}

void CommandQueue::Enqueue(cl_command_type type, const Events& events, Work work, bool blocking) {
  const bool is_profiled = events.result != nullptr && (flags_ & CL_QUEUE_PROFILING_ENABLE) != 0;
  const auto event = std::make_shared<Event>(context_, shared_from_this(), type, is_profiled);
  Command command{event, std::move(work), WaitListOf(events, context_)};
  const std::vector<std::shared_ptr<Event>> earlier = Append(command, type);
  Scheduler::Get().Submit(std::move(command), earlier, blocking);
  if (blocking) {
    const cl_int status = event->Wait();
    CallbackThread::Get().CatchUp();
    const cl_int earlier_failure = TakeFailure();
    Require(status == CL_COMPLETE, status);
    Require(earlier_failure == CL_SUCCESS, earlier_failure);
  }
  if (events.result != nullptr) *events.result = event->Share();
}

void CommandQueue::Mark(cl_command_type type, const Events& events, bool blocking) {
  Enqueue(type, events, {&hosted::Session::Mark}, blocking);
}

std::vector<std::shared_ptr<Event>> CommandQueue::Append(const Command& command,
                                                         cl_command_type type) {
  const bool is_barrier = type == CL_COMMAND_BARRIER;
  const bool follows_all = (is_barrier || type == CL_COMMAND_MARKER) && command.awaited.empty();
  std::vector<std::shared_ptr<Event>> earlier;
  const auto follow = [&](const std::weak_ptr<Event>& other) {
    if (std::shared_ptr<Event> event = other.lock()) earlier.push_back(std::move(event));
  };
  const std::lock_guard lock(mutex_);
  follow(gate_);
  if (follows_all) {
    std::ranges::for_each(since_gate_, follow);
    since_gate_.clear();
  }
  if (is_barrier || (flags_ & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0) {
    gate_ = command.event;
    return earlier;
  }
  if (since_gate_.size() == since_gate_.capacity())
    std::erase_if(since_gate_, std::mem_fn(&std::weak_ptr<Event>::expired));
  since_gate_.push_back(command.event);
  return earlier;
}

void CommandQueue::NoteIssue(const Issue& issue, bool has_caller) {
  NoteEndings();
  const std::lock_guard lock(mutex_);
  if (issue.end && (!issue.end->has_ended || issue.end->failure)) unended_.push_back(issue.end);
  if (issue.was_refused() && !has_caller) failure_ = CL_OUT_OF_RESOURCES;
}

cl_int CommandQueue::TakeFailure() {
  const std::lock_guard lock(mutex_);
  return std::exchange(failure_, CL_SUCCESS);
}

void CommandQueue::NoteEndings() {
  std::vector<std::string> messages;
  {
    const std::lock_guard lock(mutex_);
    for (; !unended_.empty() && unended_.front()->has_ended; unended_.pop_front()) {
      const hosted::Event& ended = unended_.front();
      failure_ = std::min(failure_, StatusOf(ended));
      if (ended->failure) messages.emplace_back(ended->failure->what());
    }
  }
  for (std::string& message : messages) context_->TellOfError(std::move(message));
}

extern "C" {

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int* errcode_ret) {
  return Guard(errcode_ret, [&] {
    const auto owner = Context::From(context);
    Device::From(device);
    Require((properties & ~kHostFlags) == 0, CL_INVALID_VALUE);
    return std::make_shared<CommandQueue>(owner, properties)->Share();
  });
}

cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                    const cl_queue_properties* properties,
                                                    cl_int* errcode_ret) {
  return Guard(errcode_ret, [&] {
    const auto owner = Context::From(context);
    Device::From(device);
    const Properties<cl_queue_properties> given(properties, {CL_QUEUE_PROPERTIES, CL_QUEUE_SIZE},
                                                CL_INVALID_VALUE);
    const cl_command_queue_properties flags = given.Find(CL_QUEUE_PROPERTIES).value_or(0);
    Require((flags & ~(kHostFlags | kDeviceFlags)) == 0, CL_INVALID_VALUE);
    const bool is_on_device = (flags & CL_QUEUE_ON_DEVICE) != 0;
    Require(is_on_device ? (flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0
                         : (flags & kDeviceFlags) == 0 && !given.Find(CL_QUEUE_SIZE),
            CL_INVALID_VALUE);
    Require(!is_on_device, CL_INVALID_QUEUE_PROPERTIES);
    return std::make_shared<CommandQueue>(owner, flags, given)->Share();
  });
}

cl_int clFlush(cl_command_queue command_queue) {
  return Guard([&] {
    CommandQueue::From(command_queue);
    hosted::Session::Get().Flush();
  });
}

cl_int clFinish(cl_command_queue command_queue) {
  return Guard(
      [&] { CommandQueue::From(command_queue)->Mark(CL_COMMAND_MARKER, {}, /*blocking=*/true); });
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue command_queue, cl_uint num_events_in_wait_list,
                                   const cl_event* event_wait_list, cl_event* event) {
  return Guard([&] {
    CommandQueue::From(command_queue)
        ->Mark(CL_COMMAND_MARKER, {num_events_in_wait_list, event_wait_list, event});
  });
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue command_queue, cl_uint num_events_in_wait_list,
                                    const cl_event* event_wait_list, cl_event* event) {
  return Guard([&] {
    CommandQueue::From(command_queue)
        ->Mark(CL_COMMAND_BARRIER, {num_events_in_wait_list, event_wait_list, event});
  });
}

cl_int clEnqueueMarker(cl_command_queue command_queue, cl_event* event) {
  return Guard([&] {
    const auto queue = CommandQueue::From(command_queue);
    Require(event != nullptr, CL_INVALID_VALUE);
    queue->Mark(CL_COMMAND_MARKER, {.result = event});
  });
}

cl_int clEnqueueBarrier(cl_command_queue command_queue) {
  return clEnqueueBarrierWithWaitList(command_queue, 0, nullptr, nullptr);
}

cl_int clEnqueueWaitForEvents(cl_command_queue command_queue, cl_uint num_events,
                              const cl_event* event_list) {
  return Guard([&] {
    const auto queue = CommandQueue::From(command_queue);
    Require(num_events > 0 && event_list != nullptr, CL_INVALID_VALUE);
    for (cl_event event : std::span(event_list, num_events)) Event::From(event);
    queue->Mark(CL_COMMAND_BARRIER, {num_events, event_list});
  });
}

cl_int clRetainCommandQueue(cl_command_queue command_queue) {
  return CommandQueue::Retain(command_queue);
}

cl_int clReleaseCommandQueue(cl_command_queue command_queue) {
  return CommandQueue::Release(command_queue);
}

cl_int clGetCommandQueueInfo(cl_command_queue command_queue, cl_command_queue_info param_name,
                             size_t param_value_size, void* param_value,
                             size_t* param_value_size_ret) {
  return CommandQueue::Query(command_queue, param_name,
                             {param_value_size, param_value, param_value_size_ret});
}

}  // extern "C"

}  // namespace clprintf2vk::opencl

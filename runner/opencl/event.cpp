#include "runner/opencl/event.h"

#include <algorithm>
#include <vector>

#include "runner/opencl/callback_thread.h"
#include "runner/opencl/command_queue.h"
#include "runner/opencl/device.h"
#include "runner/opencl/scheduler.h"

namespace clprintf2vk::opencl {

cl_int StatusOf(const hosted::Event& ended) {
  if (!ended->failure) return CL_COMPLETE;
  switch (ended->failure->code()) {
    case ErrorCode::kOutputLost: return CL_COMPLETE;
    // Under vk-run the program goes on, and the exit status tells. Otherwise only this can.
    case ErrorCode::kKernelFault:
    case ErrorCode::kUnfinished:
      return hosted::Session::Get().settings().is_supervised ? CL_COMPLETE : CL_OUT_OF_RESOURCES;
    default: return CL_OUT_OF_RESOURCES;
  }
}

Event::Event(std::shared_ptr<Context> context, std::shared_ptr<CommandQueue> queue,
             cl_command_type type, bool is_profiled)
    : context_(std::move(context)),
      queue_(std::move(queue)),
      type_(type),
      is_profiled_(is_profiled),
      queued_at_(is_profiled ? Now() : 0) {}

void Event::SetIssued(Issue issue) {
  issue_ = std::move(issue);
  is_issued_ = true;
}

cl_int Event::Status() const {
  if (!is_issued_) return is_user_event() ? CL_SUBMITTED : CL_QUEUED;
  if (!issue_.end) return issue_.failure;
  return hosted::Session::Get().HasEnded(issue_.last()) ? StatusOf(issue_.end) : CL_SUBMITTED;
}

cl_int Event::Wait() const {
  if (!is_issued_) Scheduler::Get().AwaitIssue(*this);
  if (issue_.end) hosted::Session::Get().Wait(issue_.last());
  if (queue_) queue_->NoteEndings();
  return Status();
}

Answer Event::Info(cl_event_info name) const {
  switch (name) {
    case CL_EVENT_COMMAND_QUEUE: return Pointer(queue_ ? queue_->handle() : nullptr);
    case CL_EVENT_CONTEXT: return Pointer(context_->handle());
    case CL_EVENT_COMMAND_TYPE: return Uint(type_);
    case CL_EVENT_COMMAND_EXECUTION_STATUS: return One<cl_int>(Status());
    case CL_EVENT_REFERENCE_COUNT: return ReferenceCount();
    default: Refuse(CL_INVALID_VALUE);
  }
}

Answer Event::ProfilingInfo(cl_profiling_info name) const {
  Require(name >= CL_PROFILING_COMMAND_QUEUED && name <= CL_PROFILING_COMMAND_COMPLETE,
          CL_INVALID_VALUE);
  Require(is_profiled_ && Status() == CL_COMPLETE, CL_PROFILING_INFO_NOT_AVAILABLE);
  // A device's clock is matched to the host's only roughly, so a late start moves the end too.
  const cl_ulong measured_start = Nanoseconds(issue_.timed_start->time);
  const cl_ulong duration =
      std::max(Nanoseconds(issue_.timed_end->time), measured_start) - measured_start;
  const cl_ulong start = std::max(issue_.submitted_at, measured_start);
  switch (name) {
    case CL_PROFILING_COMMAND_QUEUED: return Ulong(queued_at_);
    case CL_PROFILING_COMMAND_SUBMIT: return Ulong(issue_.submitted_at);
    case CL_PROFILING_COMMAND_START: return Ulong(start);
    default: return Ulong(start + duration);
  }
}

extern "C" {

cl_event clCreateUserEvent(cl_context context, cl_int* errcode_ret) {
  return Guard(errcode_ret, [&] {
    return std::make_shared<Event>(Context::From(context), nullptr, CL_COMMAND_USER, false)
        ->Share();
  });
}

cl_int clSetUserEventStatus(cl_event event, cl_int execution_status) {
  return Guard([&] {
    const auto user_event = Event::From(event);
    Require(user_event->is_user_event(), CL_INVALID_EVENT);
    Require(execution_status <= CL_COMPLETE, CL_INVALID_VALUE);
    Scheduler::Get().SetUserStatus(*user_event, execution_status);
    CallbackThread::Get().CatchUp();
  });
}

cl_int clWaitForEvents(cl_uint num_events, const cl_event* event_list) {
  return Guard([&] {
    Require(num_events > 0 && event_list != nullptr, CL_INVALID_VALUE);
    std::vector<std::shared_ptr<Event>> events;
    for (cl_event handle : std::span(event_list, num_events)) {
      events.push_back(Event::From(handle));
      Require(events.back()->context() == events.front()->context(), CL_INVALID_CONTEXT);
    }
    bool has_failure = false;
    for (const auto& event : events) {
      if (event->Wait() == CL_COMPLETE) continue;
      has_failure = true;
      if (!event->is_user_event()) event->queue().TakeFailure();
    }
    CallbackThread::Get().CatchUp();
    Require(!has_failure, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  });
}

cl_int clSetEventCallback(cl_event event, cl_int command_exec_callback_type,
                          void (*pfn_notify)(cl_event, cl_int, void*), void* user_data) {
  return Guard([&] {
    const auto watched = Event::From(event);
    Require(pfn_notify != nullptr && command_exec_callback_type >= CL_COMPLETE &&
                command_exec_callback_type <= CL_SUBMITTED,
            CL_INVALID_VALUE);
    CallbackThread::Get().Add({watched, command_exec_callback_type,
                               [=](cl_int status) { pfn_notify(event, status, user_data); }});
  });
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info param_name,
                               size_t param_value_size, void* param_value,
                               size_t* param_value_size_ret) {
  return Guard([&] {
    Reply{param_value_size, param_value, param_value_size_ret}.Send(
        Event::From(event)->ProfilingInfo(param_name));
  });
}

cl_int clRetainEvent(cl_event event) { return Event::Retain(event); }

cl_int clReleaseEvent(cl_event event) { return Event::Release(event); }

cl_int clGetEventInfo(cl_event event, cl_event_info param_name, size_t param_value_size,
                      void* param_value, size_t* param_value_size_ret) {
  return Event::Query(event, param_name, {param_value_size, param_value, param_value_size_ret});
}

}  // extern "C"

}  // namespace clprintf2vk::opencl

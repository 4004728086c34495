#pragma once

#include <atomic>
#include <memory>

#include "runner/hosted/session.h"
#include "runner/opencl/context.h"

namespace clprintf2vk::opencl {

class CommandQueue;

/// What became of a command once nothing held it back.
struct Issue {
  cl_int failure = CL_SUCCESS;  ///< If it never reached the session.
  hosted::Event end{};          ///< Null if there is nothing to wait for.
  // For profiling.
  cl_ulong submitted_at = 0;
  hosted::Event timed_start{};
  hosted::Event timed_end{};

  const hosted::Event& last() const { return timed_end ? timed_end : end; }
  bool was_refused() const {
    return failure != CL_SUCCESS && failure != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  }
};

/// A command's event, or a user event. It is *issued* once its command has its place in the
/// session's queue, or the host has set its status.
class Event : public Object<Event, _cl_event, CL_INVALID_EVENT> {
 public:
  /// `queue` is null for a user event.
  Event(std::shared_ptr<Context> context, std::shared_ptr<CommandQueue> queue, cl_command_type type,
        bool is_profiled);

  Answer Info(cl_event_info name) const;
  Answer ProfilingInfo(cl_profiling_info name) const;
  const std::shared_ptr<Context>& context() const { return context_; }
  CommandQueue& queue() const { return *queue_; }
  bool is_user_event() const { return queue_ == nullptr; }
  bool is_profiled() const { return is_profiled_; }
  bool is_issued() const { return is_issued_; }

  /// For the Scheduler, which calls it once.
  void SetIssued(Issue issue);

  /// Its execution status. It never waits.
  cl_int Status() const;
  /// Returns the final status.
  cl_int Wait() const;

 private:
  std::shared_ptr<Context> context_;
  std::shared_ptr<CommandQueue> queue_;
  cl_command_type type_;
  bool is_profiled_;
  cl_ulong queued_at_ = 0;
  Issue issue_;
  std::atomic<bool> is_issued_ = false;
};

/// The execution status of a command that has ended.
cl_int StatusOf(const hosted::Event& ended);

}  // namespace clprintf2vk::opencl

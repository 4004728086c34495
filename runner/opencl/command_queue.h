#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "runner/opencl/scheduler.h"

namespace clprintf2vk::opencl {

/// The last three parameters of every clEnqueue function.
struct Events {
  cl_uint awaited_count = 0;
  const cl_event* awaited = nullptr;
  cl_event* result = nullptr;
};

/// All queues feed the session's one. An out-of-order queue differs in that a command that waits
/// for a user event holds no others back.
class CommandQueue : public Object<CommandQueue, _cl_command_queue, CL_INVALID_COMMAND_QUEUE> {
 public:
  CommandQueue(std::shared_ptr<Context> context, cl_command_queue_properties flags,
               Properties<cl_queue_properties> properties = {});

  Answer Info(cl_command_queue_info name) const;
  const std::shared_ptr<Context>& context() const { return context_; }

  void Enqueue(cl_command_type type, const Events& events, Work work, bool blocking = false);
  /// A command that does nothing.
  void Mark(cl_command_type type, const Events& events, bool blocking = false);

  /// Remembers the failure, if it comes to one that no caller is there to hear of.
  void NoteIssue(const Issue& issue, bool has_caller);
  /// Tells the context of the launches that have failed since the last call.
  void NoteEndings();
  /// A failure that no blocking call has returned yet. A command need not have an event.
  /// Call it after Event::Wait.
  cl_int TakeFailure();

 private:
  /// The events that a new command must follow, beside those of its wait list.
  std::vector<std::shared_ptr<Event>> Append(const Command& command, cl_command_type type);

  std::shared_ptr<Context> context_;
  cl_command_queue_properties flags_;
  Properties<cl_queue_properties> properties_;

  std::mutex mutex_;
  std::weak_ptr<Event> gate_;  ///< The last command that every later one follows.
  std::vector<std::weak_ptr<Event>> since_gate_;
  std::deque<hosted::Event> unended_;  ///< Or not yet seen to have ended.
  cl_int failure_ = CL_SUCCESS;
};

}  // namespace clprintf2vk::opencl

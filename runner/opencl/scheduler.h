#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "runner/opencl/event.h"

namespace clprintf2vk::opencl {

/// What a command does.
struct Work {
  /// Gives it to the session. Whatever it writes in the host's memory is written when this returns.
  std::function<hosted::Event(hosted::Session&)> issue;
  bool may_wait = false;  ///< `issue` may wait for earlier commands.
  bool is_launch = false;
};

struct Command {
  std::shared_ptr<Event> event;
  Work work;
  std::vector<std::shared_ptr<Event>> awaited;  ///< It fails if one of these has.
};

/// Decides when each command goes to the session.
///
/// The session runs commands in order, so one is ready as soon as those that it follows have been
/// issued, and most are issued by the call that enqueues them. The rest follow a user event, or
/// would make that call wait. A thread of ours issues those.
class Scheduler {
 public:
  static Scheduler& Get();
  static bool IsOwnThread();

  /// Issues the command after its awaited events and after `earlier`. It throws only if it is
  /// refused at once, and its event has then failed.
  void Submit(Command command, std::span<const std::shared_ptr<Event>> earlier, bool caller_waits);

  void SetUserStatus(Event& event, cl_int status);
  void AwaitIssue(const Event& event);
  /// Returns when only commands that follow an unset user event are left to issue.
  void Drain();

 private:
  struct Deferred {
    Command command;
    size_t blockers = 0;
  };

  // These need the lock.
  void MarkIssued(Event& event, Issue issue);
  void Defer(Command command, std::span<const std::shared_ptr<Event>> earlier);
  bool IsIdle() const { return ready_.empty() && !is_issuing_; }

  [[noreturn]] void Run();
  void DrainAtProcessEnd();

  std::mutex mutex_;
  std::condition_variable has_work_;
  std::condition_variable has_issued_;
  /// By the events that hold them back.
  std::unordered_map<const Event*, std::vector<std::shared_ptr<Deferred>>> blocked_;
  std::deque<std::shared_ptr<Deferred>> ready_;
  size_t deferred_count_ = 0;
  size_t deferred_launches_ = 0;
  bool is_issuing_ = false;
  bool has_thread_ = false;
};

}  // namespace clprintf2vk::opencl

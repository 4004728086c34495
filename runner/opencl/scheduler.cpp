#include "runner/opencl/scheduler.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "runner/opencl/command_queue.h"
#include "runner/opencl/device.h"
#include "runner/platform/background_thread.h"

namespace clprintf2vk::opencl {
namespace {

/// A host that enqueues faster than the device works is held back, so that memory stays level.
constexpr size_t kMaxDeferred = 4096;
/// A kernel that never ends must not keep its host from exiting.
constexpr std::chrono::seconds kPatienceAtExit{5};

thread_local bool is_own_thread = false;

bool AreIssued(std::span<const std::shared_ptr<Event>> events) {
  return std::ranges::all_of(events, &Event::is_issued);
}

Issue CarryOut(const Command& command) {
  if (std::ranges::any_of(command.awaited, [](const auto& event) { return event->Status() < 0; }))
    return {.failure = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST};
  hosted::Session& session = hosted::Session::Get();
  if (!command.event->is_profiled()) return {.end = command.work.issue(session)};
  Issue issue{.submitted_at = Now(), .timed_start = session.MarkStart()};
  issue.end = command.work.issue(session);
  issue.timed_end = session.MarkTime();
  return issue;
}

Issue TryToIssue(const Command& command, bool has_caller) {
  Issue issue;
  const cl_int status = Guard([&] {
    issue = command.event->context()->TellingOfErrors([&] { return CarryOut(command); });
  });
  if (status != CL_SUCCESS) issue.failure = status;
  Guard([&] { command.event->queue().NoteIssue(issue, has_caller); });
  return issue;
}

}  // namespace

Scheduler& Scheduler::Get() {
  static Scheduler& instance = *new Scheduler;
  return instance;
}

bool Scheduler::IsOwnThread() { return is_own_thread; }

void Scheduler::Submit(Command command, std::span<const std::shared_ptr<Event>> earlier,
                       bool caller_waits) {
  if ((command.work.may_wait && !caller_waits) || !AreIssued(command.awaited) ||
      !AreIssued(earlier)) {
    std::unique_lock lock(mutex_);
    Defer(std::move(command), earlier);
    if (deferred_count_ > kMaxDeferred)
      has_issued_.wait(lock, [&] { return IsIdle() || deferred_count_ < kMaxDeferred / 2; });
    return;
  }
  const Issue issue = TryToIssue(command, /*has_caller=*/true);
  const std::lock_guard lock(mutex_);
  MarkIssued(*command.event, issue);
  if (issue.was_refused()) Refuse(issue.failure);
}

void Scheduler::SetUserStatus(Event& event, cl_int status) {
  const std::lock_guard lock(mutex_);
  Require(!event.is_issued(), CL_INVALID_OPERATION);
  MarkIssued(event, {.failure = status});
}

void Scheduler::AwaitIssue(const Event& event) {
  std::unique_lock lock(mutex_);
  has_issued_.wait(lock, [&] { return event.is_issued(); });
}

void Scheduler::Drain() {
  std::unique_lock lock(mutex_);
  has_issued_.wait(lock, [&] { return IsIdle(); });
}

void Scheduler::MarkIssued(Event& event, Issue issue) {
  event.SetIssued(std::move(issue));
  has_issued_.notify_all();
  auto followers = blocked_.extract(&event);
  if (!followers) return;
  for (std::shared_ptr<Deferred>& follower : followers.mapped()) {
    if (--follower->blockers == 0) ready_.push_back(std::move(follower));
  }
  has_work_.notify_one();
}

void Scheduler::Defer(Command command, std::span<const std::shared_ptr<Event>> earlier) {
  if (!has_thread_) {
    StartBackgroundThread([this] { Run(); });
    has_thread_ = true;
    hosted::Session::Get().BeforeLastWait([] { Get().DrainAtProcessEnd(); });
  }
  const auto deferred = std::make_shared<Deferred>(Deferred{std::move(command)});
  ++deferred_count_;
  if (deferred->command.work.is_launch)
    hosted::Session::Get().SetHeldLaunches(++deferred_launches_);
  for (const auto events : {earlier, {deferred->command.awaited}}) {
    for (const std::shared_ptr<Event>& event : events) {
      if (event->is_issued()) continue;
      blocked_[event.get()].push_back(deferred);
      ++deferred->blockers;
    }
  }
  if (deferred->blockers > 0) return;
  ready_.push_back(deferred);
  has_work_.notify_one();
}

void Scheduler::Run() {
  is_own_thread = true;
  std::unique_lock lock(mutex_);
  while (true) {
    has_work_.wait(lock, [&] { return !ready_.empty(); });
    Command command = std::move(ready_.front()->command);
    ready_.pop_front();
    is_issuing_ = true;
    lock.unlock();
    Issue issue = TryToIssue(command, /*has_caller=*/false);
    const bool was_launch = command.work.is_launch;
    // Objects go before the event ends, and without the lock: one may wait for the device.
    command.work = {};
    command.awaited = {};
    lock.lock();
    MarkIssued(*command.event, std::move(issue));
    is_issuing_ = false;
    --deferred_count_;
    if (was_launch) hosted::Session::Get().SetHeldLaunches(--deferred_launches_);
    lock.unlock();
    command.event = nullptr;
    lock.lock();
  }
}

void Scheduler::DrainAtProcessEnd() {
  std::unique_lock lock(mutex_);
  while (!IsIdle() && has_issued_.wait_for(lock, kPatienceAtExit) == std::cv_status::no_timeout) {
  }
  if (IsIdle() && deferred_count_ > 0) {
    hosted::Session::Get().SetHeldLaunches(0);
    Guard([&] {
      hosted::ReportWarning(
          fmt::format("the program ends with a user event that it never set, and {} command{} "
                      "behind it did not run",
                      deferred_count_, deferred_count_ == 1 ? "" : "s"));
    });
  }
}

}  // namespace clprintf2vk::opencl

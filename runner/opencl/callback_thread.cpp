#include "runner/opencl/callback_thread.h"

#include <chrono>

#include "runner/opencl/scheduler.h"
#include "runner/platform/background_thread.h"

namespace clprintf2vk::opencl {
namespace {

constexpr std::chrono::milliseconds kSweepInterval{1};
constexpr std::chrono::milliseconds kMoment{200};

}  // namespace

CallbackThread& CallbackThread::Get() {
  static CallbackThread& instance = *new CallbackThread;
  return instance;
}

void CallbackThread::Add(Callback callback) {
  const bool is_due = callback.event && callback.EventStatus() <= callback.status;
  {
    const std::lock_guard lock(mutex_);
    if (thread_ == std::thread::id()) thread_ = StartBackgroundThread([this] { Run(); });
    added_.push_back(std::move(callback));
    if (uncalled_++ == 0) changed_.notify_all();
  }
  if (is_due) CatchUp();
}

void CallbackThread::CatchUp() {
  if (uncalled_ == 0) return;
  std::unique_lock lock(mutex_);
  if (thread_ == std::this_thread::get_id()) return;
  const uint64_t sweep = ++sweeps_asked_;
  changed_.notify_all();
  if (!is_late_ && !changed_.wait_for(lock, kMoment, [&] { return sweeps_done_ >= sweep; }))
    is_late_ = true;
}

void CallbackThread::Run() {
  std::list<Callback> waiting;
  std::unique_lock lock(mutex_);
  while (true) {
    const auto is_asked = [&] { return sweeps_asked_ > sweeps_done_; };
    changed_.wait(lock, [&] { return is_asked() || uncalled_ > 0; });
    changed_.wait_for(lock, kSweepInterval, is_asked);
    const uint64_t sweep = sweeps_asked_;
    waiting.splice(waiting.end(), added_);
    lock.unlock();
    Sweep(waiting);
    lock.lock();
    uncalled_ = waiting.size() + added_.size();
    sweeps_done_ = sweep;
    is_late_ = false;
    changed_.notify_all();
  }
}

void CallbackThread::Sweep(std::list<Callback>& callbacks) {
  // Newest first, so that an event that ends meanwhile cannot overtake an earlier one.
  std::list<Callback> due;
  for (auto next = callbacks.end(); next != callbacks.begin();) {
    const auto callback = std::prev(next);
    const cl_int status = callback->EventStatus();
    if (status > callback->status) {
      next = callback;
      continue;
    }
    if (status < 0) callback->status = status;
    due.splice(due.begin(), callbacks, callback);
  }
  for (const Callback& callback : due) {
    // Nobody could catch what a callback throws here.
    Guard([&] { callback.function(callback.status); });
  }
}

void CallHost(std::function<void()> function) {
  if (!Scheduler::IsOwnThread()) return function();
  CallbackThread::Get().Add({.function = [call = std::move(function)](cl_int) { call(); }});
}

}  // namespace clprintf2vk::opencl

#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <list>
#include <mutex>
#include <thread>

#include "runner/opencl/event.h"

namespace clprintf2vk::opencl {

/// Calls the host's callbacks on a thread that holds no lock and has no other job, so a
/// callback may take the host's locks and make any call.
class CallbackThread {
 public:
  struct Callback {
    std::shared_ptr<Event> event{};  ///< Without one it is due at once.
    cl_int status = CL_COMPLETE;     ///< The one that it waits for.
    std::function<void(cl_int)> function;

    cl_int EventStatus() const { return event ? event->Status() : CL_COMPLETE; }
  };

  static CallbackThread& Get();

  void Add(Callback callback);

  /// Gives the callbacks that are due a moment to run. OpenCL does not promise that they have when
  /// a wait ends, but programs count on it. The moment is short, in case one needs the caller.
  void CatchUp();

 private:
  [[noreturn]] void Run();
  /// Calls and removes those that are due.
  static void Sweep(std::list<Callback>& callbacks);

  std::mutex mutex_;
  std::condition_variable changed_;
  std::list<Callback> added_;
  std::atomic<size_t> uncalled_ = 0;
  uint64_t sweeps_asked_ = 0;
  uint64_t sweeps_done_ = 0;
  bool is_late_ = false;  ///< A CatchUp gave up on the sweep that is still running.
  std::thread::id thread_;
};

/// Calls a function of the host's now, unless this is the Scheduler's thread. There one that waited
/// would wait for itself, so the CallbackThread calls it.
void CallHost(std::function<void()> function);

}  // namespace clprintf2vk::opencl

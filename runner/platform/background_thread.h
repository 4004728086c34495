#pragma once

#include <pthread.h>

#include <csignal>
#include <functional>
#include <thread>
#include <utility>

// Threads of ours inside a user's program.

namespace clprintf2vk {

/// Threads that start meanwhile inherit it, and so leave the program's signals to its own.
class SignalsBlocked {
 public:
  SignalsBlocked() {
    sigset_t signals;
    sigfillset(&signals);
    for (const int fault : {SIGSEGV, SIGBUS, SIGILL, SIGFPE}) sigdelset(&signals, fault);
    pthread_sigmask(SIG_BLOCK, &signals, &before_);
  }
  SignalsBlocked(const SignalsBlocked&) = delete;
  SignalsBlocked& operator=(const SignalsBlocked&) = delete;
  ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

  /// Whether this thread is one of those, or of the driver's. No program singles out this signal.
  static bool AreInThisThread() {
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
    return sigismember(&blocked, SIGVTALRM) == 1;
  }

 private:
  sigset_t before_{};
};

/// Starts a thread that nothing waits for.
inline std::thread::id StartBackgroundThread(std::function<void()> body) {
  const SignalsBlocked blocked;
  std::thread thread(std::move(body));
  const std::thread::id id = thread.get_id();
  thread.detach();
  return id;
}

}  // namespace clprintf2vk

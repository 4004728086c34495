#include "runner/hosted/process_end.h"

#include <poll.h>
#include <semaphore.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstddef>
#include <cstdlib>

#include "runner/platform/background_thread.h"

namespace clprintf2vk::hosted {
namespace {

constexpr int kCrashSignals[] = {SIGABRT, SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP};
/// The crashed thread may hold a lock, such as malloc's, without which nothing can be finished.
constexpr int kCrashPatienceMilliseconds = 20'000;
constexpr size_t kSpareStackBytes = 256 << 10;

/// The child of a fork inherits it, with the handlers and without the thread.
struct Duty {
  void (*finish)() = nullptr;
  const Journal* journal = nullptr;
  pid_t process = getpid();
  sem_t wake_up{};
  std::atomic<bool> has_begun = false;
  std::atomic<bool> is_done = false;
  std::atomic<int> crash_signal = 0;
};

std::atomic<Duty*> latest_duty = nullptr;

Duty* OwnDuty() {
  Duty* duty = latest_duty;
  return duty != nullptr && duty->process == getpid() ? duty : nullptr;
}

void FinishOnce(Duty& duty) {
  if (duty.has_begun.exchange(true)) return;
  duty.finish();
  duty.is_done = true;
}

// These three are safe in a signal handler.

void AwaitFinish(const Duty& duty) {
  for (int waited = 0; !duty.is_done && waited < kCrashPatienceMilliseconds; ++waited)
    poll(nullptr, 0, 1);
}

void DieOf(int signal) {
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void OnCrash(int signal) {
  Duty* duty = OwnDuty();
  // If it is the driver that has crashed, no kernel will end.
  if (duty != nullptr && duty->journal->HasWorkLeft() && !SignalsBlocked::AreInThisThread()) {
    duty->crash_signal = signal;
    sem_post(&duty->wake_up);
    AwaitFinish(*duty);
  }
  DieOf(signal);
}

void OnExit() {
  Duty* duty = OwnDuty();
  if (duty == nullptr) return;
  FinishOnce(*duty);
  // Another thread's crash is being held up, and must not turn into a clean exit.
  if (duty->crash_signal == 0) return;
  AwaitFinish(*duty);
  DieOf(duty->crash_signal);
}

void HandleIfUnclaimed(int signal) {
  struct sigaction action{};
  if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) return;
  action.sa_handler = OnCrash;
  action.sa_flags = SA_ONSTACK;
  sigaction(signal, &action, nullptr);
}

/// A thread whose stack has overflowed can run a handler only on another.
void GiveThreadSpareStack() {
  stack_t stack{};
  if (sigaltstack(nullptr, &stack) != 0 || (stack.ss_flags & SS_DISABLE) == 0) return;
  alignas(16) static std::byte spare[kSpareStackBytes];
  stack = {.ss_sp = spare, .ss_flags = 0, .ss_size = sizeof spare};
  sigaltstack(&stack, nullptr);
}

}  // namespace

void FinishBeforeProcessEnds(void (*finish)(), const Journal& journal) {
  auto* const duty = new Duty{finish, &journal};
  sem_init(&duty->wake_up, 0, 0);
  StartBackgroundThread([duty] {
    while (sem_wait(&duty->wake_up) != 0) continue;
    FinishOnce(*duty);
  });
  latest_duty = duty;
  for (const int signal : kCrashSignals) HandleIfUnclaimed(signal);
  GiveThreadSpareStack();
  std::at_quick_exit(OnExit);
  FinishBeforeNewExitHandlers();
}

void FinishBeforeNewExitHandlers() { std::atexit(OnExit); }

}  // namespace clprintf2vk::hosted

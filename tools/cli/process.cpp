#include "tools/cli/process.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <new>

#include "tools/arguments/usage_error.h"

namespace clprintf2vk::cli {
namespace {

constexpr int kFailure = 1;
constexpr int kWrongCommandLine = 2;
/// How long an interrupted run may go on printing, and then how long one write may be stuck.
constexpr unsigned kGraceSeconds = 5;

std::string_view program_name;
std::atomic<bool> interrupts_deferred = false;
std::atomic<bool> interrupted = false;
std::atomic<bool> past_grace = false;
/// Raised as each write begins and ends, so it is odd during one.
std::atomic<unsigned> write_steps = 0;
std::atomic<unsigned> write_steps_at_alarm = 0;

[[noreturn]] void ExitFromHandler(std::string_view message) {
  for (const std::string_view part : {program_name, message}) {
    if (write(STDERR_FILENO, part.data(), part.size()) < 0) break;
  }
  _exit(kFailure);
}

[[noreturn]] void ExitInterrupted() { ExitFromHandler(": error: interrupted\n"); }

void OnInterrupt(int) {
  if (!interrupts_deferred || past_grace) ExitInterrupted();
  if (!interrupted.exchange(true)) alarm(kGraceSeconds);
}

void OnAlarm(int) {
  const unsigned steps = write_steps;
  if (write_steps_at_alarm.exchange(steps) == steps && steps % 2 == 1) ExitInterrupted();
  past_grace = true;
  const int saved = errno;
  // The last lines then fit the pipe, however slow its reader is.
  fcntl(STDOUT_FILENO, F_SETPIPE_SZ, kHurriedPipeBytes);
  errno = saved;
  alarm(kGraceSeconds);
}

void OnCrash(int) { ExitFromHandler(": error: internal error: the program or a driver crashed\n"); }

void Handle(std::initializer_list<int> numbers, void (*handler)(int)) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = SA_ONSTACK | SA_RESTART;
  for (const int number : numbers) {
    struct sigaction before{};
    sigaction(number, &action, &before);
    // nohup starts a program with the signal ignored, and means it.
    if (number == SIGHUP && before.sa_handler == SIG_IGN) sigaction(number, &before, nullptr);
  }
}

void HandleSignals() {
  // The crash handler must run even when the stack has overflowed.
  static char spare_stack[1 << 16];
  const stack_t stack{.ss_sp = spare_stack, .ss_size = sizeof spare_stack};
  sigaltstack(&stack, nullptr);
  Handle({SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT}, OnCrash);
  Handle({SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXCPU}, OnInterrupt);
  Handle({SIGALRM}, OnAlarm);
  // These two come back from write() as errors.
  Handle({SIGPIPE, SIGXFSZ}, SIG_IGN);
  Handle({SIGCHLD}, SIG_DFL);
}

/// Keeps a file that we open from taking the number of a standard stream that was closed.
void ReserveStandardStreams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }
}

}  // namespace

int RunMain(const char* name, int argc, char** argv, ProgramBody body) {
  program_name = name;
  HandleSignals();
  ReserveStandardStreams();
  Console console(name);
  try {
    body({argv + (argc > 0 ? 1 : 0), argv + argc}, console);
    console.ClearStatus();
    return 0;
  } catch (const UsageError& error) {
    console.ReportUsageError(error.what());
    return kWrongCommandLine;
  } catch (const Error& error) {
    console.Report("error", error.what());
  } catch (const std::bad_alloc&) {
    console.Report("error", "out of memory");
  } catch (const std::exception& error) {
    console.Report("error", std::string("internal error: ") + error.what());
  }
  return kFailure;
}

InterruptScope::InterruptScope() { interrupts_deferred = true; }

InterruptScope::~InterruptScope() { interrupts_deferred = false; }

const std::atomic<bool>& InterruptScope::flag() const { return interrupted; }

bool InterruptScope::grace_is_over() const { return past_grace; }

WritingScope::WritingScope() { ++write_steps; }

WritingScope::~WritingScope() { ++write_steps; }

}  // namespace clprintf2vk::cli

#include "tools/cli/process.h"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <new>

#include "tools/arguments/usage_error.h"

namespace clprintf2vk::cli {
namespace {

constexpr int kFailure = 1;
constexpr int kWrongCommandLine = 2;
/// How long a run may take to end in order, as when its output is stuck in a pager.
constexpr unsigned kGraceSeconds = 5;

std::string_view program_name;
pid_t main_process = 0;
std::atomic<bool> interrupts_deferred = false;
std::atomic<bool> interrupted = false;

[[noreturn]] void ExitFromHandler(std::string_view message) {
  for (const std::string_view part : {program_name, message}) {
    if (write(STDERR_FILENO, part.data(), part.size()) < 0) break;
  }
  _exit(kFailure);
}

void OnInterrupt(int) {
  // A terminal signals the process that drives the device too. Its parent ends it.
  if (getpid() != main_process) return;
  if (!interrupts_deferred) ExitFromHandler(": error: interrupted\n");
  if (!interrupted.exchange(true)) alarm(kGraceSeconds);
}

void OnGraceOver(int) { ExitFromHandler(": error: interrupted\n"); }

void OnCrash(int number) {
  if (getpid() == main_process) {
    ExitFromHandler(": error: internal error: the program or a driver crashed\n");
  }
  // The parent learns of a kernel's fault from the signal.
  std::signal(number, SIG_DFL);
  std::raise(number);
}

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
  Handle({SIGALRM}, OnGraceOver);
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
  main_process = getpid();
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

}  // namespace clprintf2vk::cli

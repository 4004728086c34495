#include "runner/child_process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>

#include "runner/executor.h"
#include "runner/platform/system_call.h"

namespace clprintf2vk {
namespace {

using Outcome = Report::Outcome;

/// How long the child gets to save a hung kernel's records, or to close its device.
constexpr std::chrono::milliseconds kGrace{1000};

/// Closing the device lets the driver finish writing its shader cache, but unloading the layer can
/// take a fifth of a short run. A run this quick has compiled nothing worth keeping.
constexpr double kWorthCachingSeconds = 0.02;

constexpr int kCrashSignals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};
constexpr int kSignalStatusBase = 128;

void BecomeChild(pid_t parent) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
  // The terminal sends Ctrl-C to both processes, and the parent decides what it means.
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) std::signal(number, SIG_IGN);
  // A faulty kernel is an everyday event, which deserves neither a core file nor a crash reporter.
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  for (const int number : kCrashSignals) {
    std::signal(number, [](int received) { _exit(kSignalStatusBase + received); });
  }
  // Standard output is for the kernel's text, whatever a driver or layer may want to say.
  dup2(STDERR_FILENO, STDOUT_FILENO);
}

[[noreturn]] void RunChild(const DeviceOptions& options, const Job& job,
                           const std::shared_ptr<Exchange>& exchange, int pipe) {
  Report& report = exchange->report();
  try {
    Executor executor(options);
    executor.Execute(job, exchange, [&] { return report.stop_requested.load(); });
    CheckSystem(write(pipe, "", 1), "write");
    if (report.compile_seconds + report.kernel_seconds < kWorthCachingSeconds) _exit(0);
  } catch (const std::exception& error) {
    report.message.Set(error.what());
    report.outcome = Outcome::kFailed;
  }
  _exit(0);
}

std::string DescribeEnd(int status) {
  const int number =
      WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status) - kSignalStatusBase;
  return number > 0 ? strsignal(number) : fmt::format("exit status {}", WEXITSTATUS(status));
}

}  // namespace

ChildProcess::ChildProcess(const DeviceOptions& options, const Job& job,
                           std::shared_ptr<Exchange> exchange)
    : exchange_(std::move(exchange)) {
  int ends[2] = {};
  CheckSystem(pipe2(ends, O_CLOEXEC), "pipe2");
  pipe_ = FileHandle(ends[0]);
  const FileHandle write_end(ends[1]);
  const pid_t parent = getpid();
  pid_ = CheckSystem(fork(), "fork");
  if (pid_ != 0) return;
  BecomeChild(parent);
  RunChild(options, job, exchange_, write_end.get());
}

ChildProcess::~ChildProcess() {
  if (pid_ == 0) return;
  if (exchange_->report().outcome == Outcome::kFinished) {
    while (NextEvent(kGrace) == Event::kReported) {
    }
  }
  KillAndReap();
}

void ChildProcess::Wait(const StopPoll& should_stop) {
  Report& report = exchange_->report();
  Event event = Event::kNothing;
  while ((event = NextEvent(kPollInterval)) == Event::kNothing) {
    if (!should_stop()) continue;
    report.stop_requested = true;
    if (report.started) event = NextEvent(kGrace);
    break;
  }
  if (event == Event::kReported && report.outcome == Outcome::kFinished) return;

  const int status = KillAndReap();
  if (report.outcome != Outcome::kUnfinished) return;
  if (report.stop_requested) {
    report.outcome = Outcome::kStopped;
  } else if (report.started) {
    report.message.Set(DescribeEnd(status));
    report.outcome = Outcome::kFaulted;
  } else {
    report.message.Set(fmt::format("the Vulkan driver crashed before the kernel started: {}",
                                   DescribeEnd(status)));
    report.outcome = Outcome::kFailed;
  }
}

ChildProcess::Event ChildProcess::NextEvent(std::chrono::milliseconds patience) const {
  pollfd watched{pipe_.get(), POLLIN, 0};
  if (poll(&watched, 1, static_cast<int>(patience.count())) <= 0) return Event::kNothing;
  char byte = 0;
  return read(pipe_.get(), &byte, 1) == 1 ? Event::kReported : Event::kEnded;
}

int ChildProcess::KillAndReap() {
  kill(pid_, SIGKILL);
  int status = 0;
  while (waitpid(pid_, &status, 0) < 0 && errno == EINTR) {
  }
  pid_ = 0;
  return status;
}

}  // namespace clprintf2vk

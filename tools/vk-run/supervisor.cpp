#include "tools/vk-run/supervisor.h"

#include <fmt/core.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <utility>

#include "runner/compile/text_in_memory.h"
#include "runner/platform/system_call.h"
#include "tools/vk-run/replay_script.h"

namespace clprintf2vk::cli {
namespace {

using namespace hosted;
using Clock = std::chrono::steady_clock;

/// Sooner than this it is the same one, sent both to us and to our group.
constexpr std::chrono::milliseconds kLeastSecondInterrupt{100};

/// While one exists, the signals that are meant for the program wait here, as does news of its end.
class SignalInbox {
 public:
  SignalInbox() {
    sigset_t signals;
    sigemptyset(&signals);
    for (const int number :
         {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGWINCH, SIGCHLD}) {
      sigaddset(&signals, number);
    }
    sigprocmask(SIG_BLOCK, &signals, &before_);
    file_ = FileHandle(CheckSystem(signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK), "signalfd"));
  }
  SignalInbox(const SignalInbox&) = delete;
  SignalInbox& operator=(const SignalInbox&) = delete;
  ~SignalInbox() { sigprocmask(SIG_SETMASK, &before_, nullptr); }

  int number() const { return file_.get(); }

  /// Returns whether SIGINT was among them.
  bool PassOn(const Process& program) const {
    bool is_interrupted = false;
    for (signalfd_siginfo info{}; read(number(), &info, sizeof(info)) > 0;) {
      // A terminal signals the whole group, and a program that signals its group has had its own.
      const bool has_had_it =
          info.ssi_code == SI_KERNEL || std::cmp_equal(info.ssi_pid, program.id());
      const auto signal = static_cast<int>(info.ssi_signo);
      if (signal == SIGCHLD) continue;
      if (!has_had_it) kill(program.id(), signal);
      // After main calls pthread_exit, only the driver's threads may be left.
      if (signal != SIGWINCH && program.IsDeafTo(signal) && !program.HasEnded())
        kill(program.id(), SIGKILL);
      is_interrupted |= signal == SIGINT;
    }
    return is_interrupted;
  }

 private:
  sigset_t before_{};
  FileHandle file_;
};

}  // namespace

Supervisor::Supervisor(Settings settings, Console& console)
    : settings_(std::move(settings)), console_(console) {
  settings_.listener = listener_.name();
  settings_.board = board_.ticket();
}

int Supervisor::Run(std::vector<std::string> words) {
  setenv(kSettingsVariable, Encode(settings_).c_str(), 1);
  // One that we built lies in memory, and its path would tell the user nothing.
  const std::string name = TextInMemory::IsPath(words[0]) ? "the program" : words[0];
  pid_t id = 0;
  int status = 0;
  bool was_killed = false;
  {
    const SignalInbox signals;
    Process program(std::move(words), {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO},
                    Process::Lifetime::kAsFromShell);
    id = program.id();
    while (!must_end_program_ && !program.HasEnded()) {
      Serve(program, signals.number());
      if (signals.PassOn(program)) NoteInterrupt();
    }
    was_killed = program.WasKilled();
    status = program.Kill();
  }
  TakeMessages();
  for (Connection& connection : connections_) {
    const bool is_the_program = connection.caller.process == id;
    if (is_the_program || connection.is_closed)
      Bury(connection, is_the_program ? status : kUnknownStatus);
  }
  if (must_end_program_) return 1;
  const int signal = status - kSignalStatusBase;
  // A shell would have said this, and is as quiet about these two.
  if (was_killed && signal != SIGINT && signal != SIGPIPE)
    console_.Report("note", fmt::format("{} ended: {}", name, DescribeStatus(status)));
  return status;
}

/// Waits until something happens.
void Supervisor::Serve(const Process& program, int signals) {
  std::vector<pollfd> watched{{signals, POLLIN, 0}, {listener_.number(), POLLIN, 0}};
  for (const Connection& connection : connections_) {
    if (!connection.is_closed) watched.push_back({connection.caller.channel.number(), POLLIN, 0});
  }
  poll(watched.data(), watched.size(), -1);
  TakeMessages();
  // The program's own waits for its status, which tells how it ended.
  connections_.remove_if([&](Connection& connection) {
    if (!connection.is_closed || connection.caller.process == program.id()) return false;
    Bury(connection, kUnknownStatus);
    return true;
  });
}

/// A program that handles SIGINT between its own steps, as Python does, never gets to it while a
/// kernel hangs.
void Supervisor::NoteInterrupt() {
  for (Connection& connection : connections_) {
    const uint64_t launch = connection.is_closed ? 0 : connection.process.AwaitedLaunch();
    const uint64_t earlier = std::exchange(connection.interrupted_launch, launch);
    if (launch == 0 || launch != earlier) {
      connection.interrupted_at = Clock::now();
    } else if (Clock::now() - connection.interrupted_at >= kLeastSecondInterrupt) {
      kill(connection.caller.process, SIGKILL);
    }
  }
}

void Supervisor::TakeMessages() {
  while (std::optional<Listener::Caller> caller = listener_.Accept())
    connections_.push_back({std::move(*caller)});
  for (Connection& connection : connections_) {
    while (!connection.is_closed && connection.caller.channel.IsReady({})) {
      std::optional<HostedMessage> message = Receive(connection.caller.channel);
      connection.is_closed = !message;
      try {
        if (message) Handle(connection, *message);
      } catch (const Error& error) {
        ++board().errors;
        console_.Report("error", error.what());
      }
      const bool is_question = message && (std::holds_alternative<DeviceOpened>(*message) ||
                                           std::holds_alternative<SharedMemory>(*message));
      if (is_question) connection.caller.channel.Send({});
    }
  }
}

void Supervisor::Handle(Connection& connection, const HostedMessage& message) {
  HostedProcess& process = connection.process;
  if (const auto* opened = std::get_if<DeviceOpened>(&message)) {
    device_name_ = opened->name;
    process.Add(*opened, connection.caller.process);
  } else if (const auto* memory = std::get_if<SharedMemory>(&message)) {
    process.Add(*memory);
  } else if (const auto* kernel = std::get_if<KernelLoaded>(&message)) {
    kernel_names_.insert(kernel->name);
    process.Add(*kernel);
  } else if (const auto* captured = std::get_if<LaunchCaptured>(&message)) {
    WriteReplayScript(*captured, process.Module(captured->kernel).reflection());
  } else {
    kill(connection.caller.process, SIGKILL);
    must_end_program_ = true;
  }
}

void Supervisor::Bury(Connection& connection, int status) {
  if (!must_end_program_ && !connection.process.DeliverRemains(settings_, status, console_))
    ++board().errors;
}

}  // namespace clprintf2vk::cli

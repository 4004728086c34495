#include "runner/platform/process.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <fstream>
#include <utility>

#include "runner/platform/environment.h"
#include "runner/platform/system_call.h"

namespace clprintf2vk {
namespace {

constexpr int kCannotStart = 127;

/// Runs in the child of vfork, which shares our memory, and so makes nothing but system calls.
[[noreturn]] void BecomeProgram(char* const* arguments, char* const* environment,
                                std::array<int, 3> streams, Process::Lifetime lifetime) {
  if (lifetime != Process::Lifetime::kOwnChoice) prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit no_core{};
  if (lifetime == Process::Lifetime::kAsFromShell) {
    for (const int number : {SIGPIPE, SIGXFSZ}) std::signal(number, SIG_DFL);
  } else {
    setrlimit(RLIMIT_CORE, &no_core);
  }
  // Copies come first, in case one of the streams has another's number.
  for (int& stream : streams) stream = fcntl(stream, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  for (size_t number = 0; number < streams.size(); ++number) dup2(streams[number], number);

  for (int number = 1; number < NSIG; ++number) {
    struct sigaction action{};
    if (sigaction(number, nullptr, &action) != 0 || action.sa_handler == SIG_IGN) continue;
    action.sa_handler = SIG_DFL;
    sigaction(number, &action, nullptr);
  }
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  // Unlike execve, it gives a script with no #! line to the shell.
  execvpe(arguments[0], arguments, environment);
  _exit(kCannotStart);
}

/// posix_spawn cannot tie a child's life to ours, nor keep it from leaving a core file.
pid_t Start(char* const* arguments, char* const* environment, std::array<int, 3> streams,
            Process::Lifetime lifetime) {
  const pid_t pid = vfork();  // NOLINT(bugprone-unsafe-functions)
  if (pid == 0) BecomeProgram(arguments, environment, streams, lifetime);
  return pid;
}

std::vector<char*> NullTerminated(std::vector<std::string>& words) {
  std::vector<char*> list;
  list.reserve(words.size() + 1);
  for (std::string& word : words) list.push_back(word.data());
  list.push_back(nullptr);
  return list;
}

std::vector<std::string> EnvironmentWith(const std::vector<std::string>& variables) {
  std::vector<std::string> environment = variables;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view own(*entry);
    const auto replaces = [&](const std::string& variable) {
      return own.starts_with(variable.substr(0, variable.find('=') + 1));
    };
    if (std::ranges::none_of(variables, replaces)) environment.emplace_back(own);
  }
  return environment;
}

}  // namespace

Process::Process(std::vector<std::string> command, std::array<int, 3> streams, Lifetime lifetime,
                 std::vector<std::string> variables) {
  const std::vector<char*> arguments = NullTerminated(command);
  variables = EnvironmentWith(variables);
  const std::vector<char*> environment = NullTerminated(variables);

  // None of our handlers may run in the child.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pid_ = Start(arguments.data(), environment.data(), streams, lifetime);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  CheckSystem(pid_, "starting " + command.front());
}

Process::~Process() {
  if (pid_ > 0) Kill();
}

bool Process::HasEnded() const {
  siginfo_t state{};
  return waitid(P_PID, pid_, &state, WEXITED | WNOHANG | WNOWAIT) != 0 || state.si_pid != 0;
}

bool Process::WasKilled() const {
  siginfo_t state{};
  waitid(P_PID, pid_, &state, WEXITED | WNOHANG | WNOWAIT);
  return state.si_code == CLD_KILLED || state.si_code == CLD_DUMPED;
}

bool Process::IsDeafTo(int signal) const {
  std::error_code error;
  for (const auto& thread :
       std::filesystem::directory_iterator(fmt::format("/proc/{}/task", pid_), error)) {
    const bool is_first = thread.path().filename() == std::to_string(pid_);
    std::ifstream status(thread.path() / "status");
    for (std::string line; std::getline(status, line);) {
      if (is_first && line.starts_with("State:") && !line.ends_with("(zombie)")) return false;
      if (is_first || !line.starts_with("SigBlk:")) continue;
      const uint64_t blocked = std::stoull(line.substr(line.find(':') + 1), nullptr, 16);
      if ((blocked >> (signal - 1) & 1) == 0) return false;
    }
  }
  return !error;
}

int Process::Wait() {
  const pid_t pid = std::exchange(pid_, -1);
  int status = 0;
  while (waitpid(pid, &status, 0) < 0) {
    if (errno != EINTR) return kUnknownStatus;
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : kSignalStatusBase + WTERMSIG(status);
}

int Process::Kill() {
  // Once a child has been reaped for us, its id may be another process's.
  siginfo_t state{};
  if (waitid(P_PID, pid_, &state, WEXITED | WNOHANG | WNOWAIT) == 0) kill(pid_, SIGKILL);
  return Wait();
}

std::string TunablesWith(std::string_view defaults) {
  // Since glibc 2.39 an empty entry voids them all, and every program warns of it.
  const std::string own = VariableOr(kTunablesVariable, "");
  return own.empty() ? std::string(defaults) : fmt::format("{}:{}", defaults, own);
}

std::string DescribeStatus(int status) {
  if (status == kUnknownStatus) return "cause unknown, as this program ignores or handles SIGCHLD";
  if (status > kSignalStatusBase) return strsignal(status - kSignalStatusBase);
  return fmt::format("exit status {}", status);
}

std::string FindProgram(const std::string& name) {
  if (name.find('/') != std::string::npos) return access(name.c_str(), X_OK) == 0 ? name : "";
  const std::string folders = VariableOr("PATH", "/usr/bin");
  for (std::string_view rest = folders; !rest.empty();) {
    const std::string_view folder = rest.substr(0, rest.find(':'));
    rest.remove_prefix(std::min(folder.size() + 1, rest.size()));
    std::string path = fmt::format("{}/{}", folder, name);
    if (!folder.empty() && access(path.c_str(), X_OK) == 0) return path;
  }
  return "";
}

std::filesystem::path OwnProgramFolder() {
  std::error_code ignored;
  return std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path();
}

}  // namespace clprintf2vk

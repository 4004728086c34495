#pragma once

#include <sys/types.h>

#include <array>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace clprintf2vk {

/// Another program, started with no shell and without copying this process, so that it is safe
/// beside any threads. It leaves no core file, and is killed with this object.
class Process {
 public:
  enum class Lifetime {
    kWithThread,  ///< It is also killed if the thread that started it ends, however that happens.
    kOwnChoice,   ///< It must notice for itself that we are gone.
    /// As kWithThread, for a program of the user's, which may leave a core file and gets SIGPIPE.
    kAsFromShell,
  };

  /// `command` starts with the program's path. `streams` become its standard input, output and
  /// error. `variables`, each NAME=VALUE, are added to its environment or replace ours.
  Process(std::vector<std::string> command, std::array<int, 3> streams, Lifetime lifetime,
          std::vector<std::string> variables = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  pid_t id() const { return pid_; }
  bool HasEnded() const;
  /// Whether a signal has ended it.
  bool WasKilled() const;
  /// Whether its first thread has ended, and each of the others blocks this signal.
  bool IsDeafTo(int signal) const;

  /// Each returns the status as a shell gives it, and may be called once.
  int Wait();
  int Kill();

 private:
  pid_t pid_ = -1;
};

/// The variable with glibc's settings, which a program reads as it starts.
inline constexpr const char* kTunablesVariable = "GLIBC_TUNABLES";
/// Its value with `defaults` added, which yield to the user's own.
std::string TunablesWith(std::string_view defaults);

/// A status above this is that of a fatal signal, plus this.
inline constexpr int kSignalStatusBase = 128;
/// The status of a child that something else has reaped, as the system does if SIGCHLD is ignored.
inline constexpr int kUnknownStatus = -1;

/// Such as "Segmentation fault" or "exit status 3".
std::string DescribeStatus(int status);

/// The path of a program that is named by a path or lies on the PATH, or nothing.
std::string FindProgram(const std::string& name);

/// Where the running program lies.
std::filesystem::path OwnProgramFolder();

}  // namespace clprintf2vk

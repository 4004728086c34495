#include "runner/hosted/report.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <climits>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "clprintf2vk/error.h"
#include "runner/hosted/link.h"
#include "runner/hosted/settings.h"
#include "runner/platform/files.h"

namespace clprintf2vk::hosted {
namespace {

/// A pipe mixes longer writes with those of other processes, so it gets whole lines that fit.
bool WriteLines(int file, std::string_view name, std::string_view text) {
  struct stat about{};
  const bool is_pipe =
      text.size() > PIPE_BUF && fstat(file, &about) == 0 && S_ISFIFO(about.st_mode);
  while (is_pipe && text.size() > PIPE_BUF) {
    size_t end = text.rfind('\n', PIPE_BUF - 1);
    if (end == std::string_view::npos) end = std::min(text.find('\n'), text.size() - 1);
    if (!WriteAll(file, name, text.substr(0, end + 1))) return false;
    text.remove_prefix(end + 1);
  }
  return WriteAll(file, name, text);
}

/// Keeps the writes of this thread from raising a signal that would end the program.
class QuietWrites {
 public:
  QuietWrites() {
    sigemptyset(&signals_);
    sigaddset(&signals_, SIGPIPE);
    sigaddset(&signals_, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &signals_, &before_);
  }
  QuietWrites(const QuietWrites&) = delete;
  QuietWrites& operator=(const QuietWrites&) = delete;
  ~QuietWrites() {
    const timespec at_once{};
    if (!succeeded_) sigtimedwait(&signals_, nullptr, &at_once);
    pthread_sigmask(SIG_SETMASK, &before_, nullptr);
  }

  void Write(int file, std::string_view name, std::string_view text) {
    std::fflush(stdout);
    succeeded_ = WriteLines(file, name, text);
  }

 private:
  sigset_t signals_{};
  sigset_t before_{};
  bool succeeded_ = false;
};

void Report(std::string_view severity, std::string_view message) {
  const char* subject = std::getenv(kSettingsVariable) != nullptr ? "vk-run" : "clprintf2vk";
  try {
    QuietWrites().Write(STDERR_FILENO, "standard error",
                        fmt::format("{}: {}: {}\n", subject, severity, message));
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): there is nowhere left to report it.
  }
}

}  // namespace

void ReportError(std::string_view message) {
  ++SharedBoard().errors;
  Report("error", message);
}

void ReportWarning(std::string_view message) { Report("warning", message); }

void PrintText(std::string_view text) {
  static std::atomic<bool> has_failed = false;
  try {
    if (!text.empty()) QuietWrites().Write(STDOUT_FILENO, "standard output", text);
  } catch (const Error& error) {
    if (!has_failed.exchange(true)) ReportError(error.what());
  }
}

}  // namespace clprintf2vk::hosted

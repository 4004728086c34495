#include "runner/hosted/report.h"

#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "clprintf2vk/error.h"
#include "runner/hosted/link.h"
#include "runner/hosted/settings.h"
#include "runner/platform/files.h"

namespace clprintf2vk::hosted {
namespace {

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
    succeeded_ = WriteAll(file, name, text);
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

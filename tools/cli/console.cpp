#include "tools/cli/console.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <utility>

#include "runner/platform/files.h"
#include "tools/cli/fit_on_screen.h"

namespace clprintf2vk::cli {
namespace {

constexpr std::string_view kEraseLine = "\r\x1B[K";

/// A failure here has nowhere left to be reported.
void WriteError(std::string_view text) {
  if (!text.empty()) std::fwrite(text.data(), 1, text.size(), stderr);
}

}  // namespace

void Console::SetSubject(const std::string& path) {
  subject_ = path == kStandardStream ? "<stdin>" : path;
}

void Console::Print(std::string_view text) {
  if (text.empty() || reader_gone_) return;
  ClearStatus();
  reader_gone_ = !WriteAll(STDOUT_FILENO, "standard output", text);
  line_open_ = text.back() != '\n';
}

void Console::EndLine() {
  if (line_open_) Print("\n");
}

void Console::Report(std::string_view severity, std::string_view message) {
  const bool shares_a_line = line_open_ && isatty(STDOUT_FILENO) != 0;
  if (shares_a_line) line_open_ = false;
  const std::string text = fmt::format("{}: {}: {}\n", subject_, severity, message);
  // A note is a listing that was asked for.
  Relay((shares_a_line ? "\n" : "") + (severity == "note" ? text : FitOnScreen(text)));
}

void Console::ReportUsageError(std::string_view message) {
  subject_ = program_;
  Report("error", message);
}

void Console::Relay(std::string_view text) {
  ClearStatus();
  WriteError(text);
}

void Console::ShowStatus(std::string_view status) {
  if (line_open_ || isatty(STDERR_FILENO) == 0) return;
  WriteError(fmt::format("{}{}: {}", kEraseLine, program_, status));
  status_shown_ = true;
}

void Console::ClearStatus() {
  if (std::exchange(status_shown_, false)) WriteError(kEraseLine);
}

}  // namespace clprintf2vk::cli

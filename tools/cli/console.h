#pragma once

#include <string>
#include <string_view>

namespace clprintf2vk::cli {

/// A program's standard output and standard error.
class Console {
 public:
  explicit Console(std::string program) : program_(program), subject_(std::move(program)) {}

  /// Names the file that later warnings and errors are about.
  void SetSubject(const std::string& path);

  /// Writes to standard output. Once a pipe's reader has gone, text is dropped and the program
  /// carries on, so that `| head` neither hides a fault nor loses a saved buffer.
  void Print(std::string_view text);
  /// Ends the last line of standard output, if it is open.
  void EndLine();

  /// Writes "subject: severity: message" to standard error: at most a screen of it, unless it is
  /// a "note".
  void Report(std::string_view severity, std::string_view message);
  void Warn(std::string_view message) { Report("warning", message); }
  void ReportUsageError(std::string_view message);
  /// Writes to standard error as it is.
  void Relay(std::string_view text);

  /// Shows a line on standard error, if that is a terminal, until anything else is written.
  void ShowStatus(std::string_view status);
  void ClearStatus();

 private:
  std::string program_;
  std::string subject_;
  bool reader_gone_ = false;
  bool line_open_ = false;
  bool status_shown_ = false;
};

}  // namespace clprintf2vk::cli

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runner/platform/file_handle.h"
#include "runner/platform/process.h"

namespace clprintf2vk {

/// A Process that cannot outlive us, and whose output is kept in memory files, so nothing needs
/// draining while it runs and nothing is left on disk.
class Subprocess {
 public:
  /// `command` starts with the program's path. `input` and `output` replace its standard streams,
  /// which are otherwise empty and captured.
  explicit Subprocess(std::vector<std::string> command, FileHandle input = FileHandle(),
                      FileHandle output = FileHandle());

  struct Result {
    int status = 0;  ///< As a shell gives it: 128 plus the number of a fatal signal.
    std::string output;
    std::string errors;

    /// Inside a program that ignores or reaps its children, only the output can tell.
    bool succeeded() const { return status == 0 || (status == kUnknownStatus && !output.empty()); }
  };
  bool HasEnded() const { return process_->HasEnded(); }
  Result Wait();

 private:
  FileHandle output_;
  FileHandle errors_;
  std::optional<Process> process_;
};

}  // namespace clprintf2vk

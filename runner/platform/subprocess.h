#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "runner/platform/file_handle.h"

namespace clprintf2vk {

/// A program that is started with no shell and cannot outlive us. What it writes is kept in
/// memory files, so nothing needs draining while it runs and nothing is left on disk.
class Subprocess {
 public:
  /// `command` starts with the program's path. `input` and `output` replace its standard streams,
  /// which are otherwise empty and captured.
  explicit Subprocess(std::vector<std::string> command, FileHandle input = FileHandle(),
                      FileHandle output = FileHandle());
  Subprocess(const Subprocess&) = delete;
  ~Subprocess();

  struct Result {
    int status = 0;  ///< As a shell gives it: 128 plus the number of a fatal signal.
    std::string output;
    std::string errors;

    bool succeeded() const { return status == 0; }
  };
  Result Wait();

 private:
  FileHandle output_;
  FileHandle errors_;
  pid_t pid_ = -1;
};

struct Pipe {
  Pipe();
  FileHandle reader;
  FileHandle writer;
};

}  // namespace clprintf2vk

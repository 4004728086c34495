#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "runner/files/descriptor.h"

namespace clprintf2vk {

/// A program that is started with no shell and cannot outlive us. What it writes is kept in
/// memory files, so nothing needs draining while it runs and nothing is left on disk.
class Subprocess {
 public:
  /// `command` starts with the program's path. `input` and `output` replace its standard streams,
  /// which are otherwise empty and captured.
  explicit Subprocess(std::vector<std::string> command, Descriptor input = Descriptor(),
                      Descriptor output = Descriptor());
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
  Descriptor output_;
  Descriptor errors_;
  pid_t pid_ = -1;
};

struct Pipe {
  Pipe();
  Descriptor reader;
  Descriptor writer;
};

}  // namespace clprintf2vk

#pragma once

#include <atomic>
#include <string>
#include <vector>

#include "tools/cli/console.h"

namespace clprintf2vk::cli {

using ProgramBody = void (*)(std::vector<std::string> words, Console& console);

/// Runs `body` and gives the exit status: 0, 2 after a UsageError, and 1 after any other failure.
/// A signal that would end the process becomes a message and status 1.
int RunMain(const char* name, int argc, char** argv, ProgramBody body);

/// While one exists, the first Ctrl-C only raises its flag, so that a run can end in order.
class InterruptScope {
 public:
  InterruptScope();
  InterruptScope(const InterruptScope&) = delete;
  ~InterruptScope();

  const std::atomic<bool>& flag() const;
};

}  // namespace clprintf2vk::cli

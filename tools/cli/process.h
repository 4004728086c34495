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
  /// Whether some seconds have passed since. A further Ctrl-C then ends the process at once.
  bool grace_is_over() const;
};

/// The room that standard output is given, if it is a pipe, once an interrupt's grace is over.
inline constexpr int kHurriedPipeBytes = 1 << 20;

/// Marks a write. After an interrupt, one that stays stuck ends the process.
class WritingScope {
 public:
  WritingScope();
  WritingScope(const WritingScope&) = delete;
  ~WritingScope();
};

}  // namespace clprintf2vk::cli

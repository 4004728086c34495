#pragma once

#include <sys/types.h>

#include <memory>

#include "runner/attempt.h"
#include "runner/platform/file_handle.h"

namespace clprintf2vk {

/// Carries out one attempt in a child process, which never outlives this object or its parent.
/// The child destroys its device after it has reported, so the parent can print meanwhile.
class ChildProcess {
 public:
  /// `exchange` must be shared.
  ChildProcess(const DeviceOptions& options, const Job& job, std::shared_ptr<Exchange> exchange);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  /// Returns once the report has an outcome and nothing will change the exchange any more.
  void Wait(const StopPoll& should_stop);

 private:
  enum class Event { kNothing, kReported, kEnded };

  Event NextEvent(std::chrono::milliseconds patience) const;
  /// Returns the status that waitpid gives.
  int KillAndReap();

  std::shared_ptr<Exchange> exchange_;
  FileHandle pipe_;
  pid_t pid_ = 0;
};

}  // namespace clprintf2vk

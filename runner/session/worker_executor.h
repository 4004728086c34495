#pragma once

#include <memory>
#include <optional>
#include <string>

#include "runner/session/executor.h"
#include "runner/session/recently_used.h"

namespace clprintf2vk::session {

/// Carries out runs in the program clprintf2vk-worker, which never outlives this object or this
/// process. One worker serves run after run, and is replaced once it has crashed or been stopped.
class WorkerExecutor final : public Executor {
 public:
  /// `program` is where to look if the worker is not beside the running program. It starts at
  /// once, so that it loads its driver while the caller translates.
  WorkerExecutor(RuntimeOptions options, const std::string& program, bool open_early);
  ~WorkerExecutor() override;

  const runtime::DeviceFacts& Facts() override;
  RunTrace Execute(const SharedModule& module, const RunOrder& order, const RunMemory& memory,
                   const RunWatcher& watcher) override;
  void StartClosing() override;

 private:
  class Worker;

  Worker& Opened();

  RuntimeOptions options_;
  std::string program_;
  std::unique_ptr<Worker> worker_;
  std::optional<runtime::DeviceFacts> facts_;
  RecentlyUsed<std::pair<SharedModule, size_t>, uint64_t> module_numbers_;
  uint64_t last_number_ = 0;
};

}  // namespace clprintf2vk::session

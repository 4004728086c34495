#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "runner/platform/host_memory.h"
#include "runner/runtime/bound_arguments.h"
#include "runner/runtime/ending.h"
#include "runner/runtime/stream_plan.h"
#include "runner/runtime/translated_module.h"

namespace clprintf2vk::session {

/// One run of a kernel, as plain data.
struct RunOrder {
  size_t kernel = 0;
  runtime::Range range;
  runtime::BoundArguments arguments;
  runtime::StreamPlan plan;
  std::vector<bool> read_back;  ///< For each buffer.
  bool has_timeout = false;
};

/// The memory that a run starts from and leaves its results in. On a device that shares the host's
/// memory these are the very pages that the kernel writes, so a crash loses nothing.
struct RunMemory {
  std::shared_ptr<HostMemory> records;  ///< A RecordArea of the plan's whole capacity.
  std::vector<std::shared_ptr<HostMemory>> buffers;
};

struct RunWatcher {
  std::function<void()> on_start;  ///< The kernel is about to be handed to the device.
  runtime::StopPoll should_stop;
};

struct RunTrace {
  runtime::Ending ending;
  uint64_t layer_messages = 0;
  bool layer_fell_short = false;
  std::string layer_errors;
  double setup_seconds = 0;
  double compile_seconds = 0;
  double kernel_seconds = 0;
  double fetch_seconds = 0;  ///< Copying the records from the device.
};

using SharedModule = std::shared_ptr<const runtime::TranslatedModule>;

/// Where runs are carried out: in this process, or in a worker.
class Executor {
 public:
  virtual ~Executor() = default;

  /// Throws Error if there is no such device.
  virtual const runtime::DeviceFacts& Facts() = 0;

  /// Runs the kernel once, from the module's initial program-scope data. Throws Error if it could
  /// not be started.
  virtual RunTrace Execute(const SharedModule& module, const RunOrder& order,
                           const RunMemory& memory, const RunWatcher& watcher) = 0;

  /// Starts to close the device, if that can go on in the background. A later run opens it again.
  virtual void StartClosing() {}
};

}  // namespace clprintf2vk::session

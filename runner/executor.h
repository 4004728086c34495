#pragma once

#include <functional>
#include <memory>

#include "runner/attempt.h"

namespace clprintf2vk {

namespace vulkan {
class Context;
}

/// Carries out attempts in this process, keeping its Vulkan devices from one to the next.
class Executor {
 public:
  explicit Executor(DeviceOptions options) : options_(std::move(options)) {}

  /// Always leaves an outcome in the exchange's report. A kernel that is stopped keeps running.
  void Execute(const Job& job, const std::shared_ptr<Exchange>& exchange,
               const StopPoll& should_stop);

 private:
  std::shared_ptr<vulkan::Context> ContextFor(const StreamPlan& plan);
  Report::Outcome Attempt(const Job& job, const std::shared_ptr<Exchange>& exchange,
                          const StopPoll& should_stop);

  DeviceOptions options_;
  std::shared_ptr<vulkan::Context> plain_;
  std::shared_ptr<vulkan::Context> layered_;
};

}  // namespace clprintf2vk

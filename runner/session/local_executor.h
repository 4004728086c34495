#pragma once

#include <array>
#include <memory>
#include <optional>

#include "runner/session/executor.h"

namespace clprintf2vk::vulkan {
class Instance;
class PhysicalDevice;
}  // namespace clprintf2vk::vulkan

namespace clprintf2vk::session {

/// Carries out runs on the runtime, in this process. A plan may use the layer only if the
/// process's environment has been prepared for that, as the worker's is.
class LocalExecutor final : public Executor {
 public:
  explicit LocalExecutor(RuntimeOptions options);
  ~LocalExecutor() override;

  const runtime::DeviceFacts& Facts() override;
  RunTrace Execute(const SharedModule& module, const RunOrder& order, const RunMemory& memory,
                   const RunWatcher& watcher) override;

  /// Opens the device for runs that need no layer. If that fails, the first such run says why.
  void OpenEarly();

 private:
  class Station;

  Station& StationFor(bool prints_through_layer);

  RuntimeOptions options_;
  // Without the layer, which is slow to load.
  std::shared_ptr<vulkan::Instance> instance_;
  std::unique_ptr<vulkan::PhysicalDevice> physical_;
  std::optional<runtime::DeviceFacts> facts_;
  std::unique_ptr<Station> direct_;
  std::unique_ptr<Station> layered_;
};

}  // namespace clprintf2vk::session

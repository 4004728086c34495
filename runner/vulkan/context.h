#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "runner/vulkan/instance.h"
#include "runner/vulkan/physical_device.h"

namespace clprintf2vk::vulkan {

/// An instance, the chosen device and its queue.
class Context {
 public:
  static std::shared_ptr<Context> Open(const DeviceOptions& options,
                                       const std::optional<LayerSettings>& layer);
  /// For Open, which provides the scope.
  Context(const SettingsScope&, const DeviceOptions& options,
          const std::optional<LayerSettings>& layer);

  VkDevice device() const { return device_.get(); }
  const PhysicalDevice& physical() const { return physical_; }
  const std::optional<LayerSettings>& layer() const { return layer_; }
  LayerInbox& inbox() { return instance_.inbox(); }

  /// Runs the commands that `record` gives, and returns once the host and later commands can see
  /// their writes and the layer has delivered their messages.
  void Submit(const std::function<void(VkCommandBuffer)>& record);

 private:
  std::optional<LayerSettings> layer_;
  Instance instance_;
  PhysicalDevice physical_;
  OwnedDevice device_;
  VkQueue queue_ = VK_NULL_HANDLE;
  OwnedCommandPool pool_;
  VkCommandBuffer commands_ = VK_NULL_HANDLE;
};

}  // namespace clprintf2vk::vulkan

#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "runner/vulkan/environment.h"
#include "runner/vulkan/handle.h"

namespace clprintf2vk::vulkan {

/// The validation layer is not installed, or cannot be given our settings.
class LayerUnavailable : public Error {
 public:
  using Error::Error;
};

/// What the layer tells its debug-utils callback, which it may call from a thread of its own.
class LayerInbox {
 public:
  using Receiver = std::function<void(std::string_view)>;

  void Deliver(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
               const VkDebugUtilsMessengerCallbackDataEXT& message);

  /// Sets who gets the text of DebugPrintf messages.
  void SetReceiver(Receiver receiver);
  /// The errors since the last call, each on an indented line of its own.
  std::string TakeErrors();
  /// Whether, since the last call, a wait has returned while the layer still had messages to send.
  bool TakeTimeout();

 private:
  std::mutex mutex_;
  Receiver receiver_;
  std::string errors_;
  bool timed_out_ = false;
};

/// Make an instance, and its devices, inside a SettingsScope for the same `layer`.
class Instance {
 public:
  /// Throws LayerUnavailable, or Error if there is no driver.
  explicit Instance(const std::optional<LayerSettings>& layer);

  VkInstance get() const { return instance_.get(); }
  LayerInbox& inbox() { return inbox_; }

 private:
  LayerInbox inbox_;
  std::shared_ptr<const uint32_t> loaded_printf_bytes_;
  std::unique_ptr<VkInstance_T, void (*)(VkInstance)> instance_{nullptr, nullptr};
  std::unique_ptr<VkDebugUtilsMessengerEXT_T, std::function<void(VkDebugUtilsMessengerEXT)>>
      messenger_;
};

}  // namespace clprintf2vk::vulkan

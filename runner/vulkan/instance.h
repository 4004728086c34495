#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "runner/vulkan/handle.h"

namespace clprintf2vk::vulkan {

/// What the validation layer is loaded for. With neither, it is not.
struct LayerUse {
  /// It takes its settings for this from the environment, so only the worker asks for it.
  bool printf = false;
  bool validation = false;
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

class Instance {
 public:
  /// Throws Error with kNoDevice or kLayerUnavailable.
  explicit Instance(LayerUse layer);

  VkInstance get() const { return instance_.get(); }
  LayerUse layer() const { return layer_; }
  LayerInbox& inbox() { return inbox_; }

 private:
  LayerUse layer_;
  LayerInbox inbox_;
  std::unique_ptr<VkInstance_T, void (*)(VkInstance)> instance_{nullptr, nullptr};
  std::unique_ptr<VkDebugUtilsMessengerEXT_T, std::function<void(VkDebugUtilsMessengerEXT)>>
      messenger_;
};

}  // namespace clprintf2vk::vulkan

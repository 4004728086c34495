#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "runner/runtime/record_area.h"
#include "runner/vulkan/instance.h"

namespace clprintf2vk::runtime {

/// What the layer delivers of one launch. No other may be running.
class LayerRecords {
 public:
  /// Starts to listen.
  explicit LayerRecords(vulkan::LayerInbox& inbox);
  LayerRecords(const LayerRecords&) = delete;
  LayerRecords& operator=(const LayerRecords&) = delete;
  ~LayerRecords() { inbox_.SetReceiver(nullptr); }

  uint64_t messages() const { return packets_->messages(); }

  /// Once the launch has finished, makes these the records that are shown, if the layer's buffer
  /// had room for them all. Returns false if the layer fell short.
  bool Replace(const RecordArea& area, const StreamPlan& plan) const;

 private:
  vulkan::LayerInbox& inbox_;
  std::shared_ptr<PacketReceiver> packets_ = std::make_shared<PacketReceiver>();
};

/// For a launch that had to go through the layer. `errors` are from LayerInbox::TakeErrors.
Error LayerShortfall(std::string_view errors);

}  // namespace clprintf2vk::runtime

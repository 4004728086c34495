#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "runner/platform/host_memory.h"
#include "runner/runtime/record_area.h"
#include "runner/vulkan/instance.h"

namespace clprintf2vk::runtime {

/// What the layer delivers of one launch. No other may be running.
class LayerRecords {
 public:
  /// Starts to listen.
  LayerRecords(vulkan::LayerInbox& inbox, const StreamPlan& plan);
  LayerRecords(const LayerRecords&) = delete;
  LayerRecords& operator=(const LayerRecords&) = delete;
  ~LayerRecords() { inbox_.SetReceiver(nullptr); }

  uint64_t messages() const { return packets_.messages(); }

  /// Once the launch has finished, makes these the records that are shown, if the layer's buffer
  /// had room for them all. Returns false if the layer fell short.
  bool Replace(const RecordArea& area) const;

 private:
  vulkan::LayerInbox& inbox_;
  HostMemory memory_;
  std::span<uint32_t> stream_;
  PacketReceiver packets_;
};

/// For a launch that had to go through the layer. `errors` are from LayerInbox::TakeErrors.
Error LayerShortfall(std::string_view errors);

}  // namespace clprintf2vk::runtime

#pragma once

#include <cstdint>

#include "clprintf2vk/run.h"
#include "translator/transport/markers.h"
#include "translator/transport/stream.h"

namespace clprintf2vk {

/// The layer's buffer for any small run, so that they can all share a device.
inline constexpr uint32_t kSmallLayerBytes = (1 << 20) + 1024;

/// How one attempt's records are to leave the device. The device may do less: no shared lanes
/// without subgroup operations, no layer for Route::kBoth if there is none, and no loop probe.
struct StreamPlan {
  transport::StreamOptions options;
  /// Words of room where it costs nothing until used, and where it must be allocated beforehand.
  uint32_t capacity = 0;
  uint32_t allocated_capacity = 0;
  uint32_t layer_words = 0;  ///< As in StreamParameters.
  uint32_t layer_bytes = 0;  ///< The least that the layer's own buffer must have.
};

/// What is known about a run's output before an attempt.
struct StreamDemand {
  Transport transport = Transport::kAuto;
  transport::KernelShape shape;
  uint64_t module_bytes = 0;
  uint64_t items = 0;
  bool work_items = false;
  bool filter = false;
  bool may_not_finish = false;  ///< The run has a timeout or checks.
  uint64_t max_bytes = kMaxRecordBytes;
  /// What an earlier attempt that ran out of room counted.
  uint64_t counted_calls = 0;
  uint64_t counted_words = 0;
};

StreamPlan PlanStream(const StreamDemand& demand);

/// The most room that any attempt can have, in words.
uint32_t CapacityLimit(const StreamDemand& demand);

}  // namespace clprintf2vk

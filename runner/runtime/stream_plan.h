#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "clprintf2vk/launch.h"
#include "clprintf2vk/stream.h"
#include "runner/runtime/range.h"

namespace clprintf2vk::vulkan {
class PhysicalDevice;
}

namespace clprintf2vk::runtime {

/// What planning a launch needs to know of its device, which may be in another process.
struct DeviceFacts {
  std::string name;
  Target target;
  bool is_cpu = false;
  bool shares_host_memory = false;
  uint64_t memory_bytes = 0;
  uint64_t max_allocation = 0;
};

DeviceFacts FactsOf(const vulkan::PhysicalDevice& device);

/// The room for one launch's records, in the terms of clprintf2vk/stream.h. A launch runs once, so
/// it has room from the start for all that it can print, up to the limit.
struct StreamPlan {
  StreamOptions options;
  uint32_t capacity = 0;
  uint32_t head_words = 0;
  uint32_t ring_words = 0;
  uint32_t fault_capacity = 0;
  uint32_t layer_words = 0;
  /// The counters lie in a GPU's own memory, which only a kernel that prints repays: reading them
  /// from there takes a good part of a short launch.
  bool counts_on_device = false;
  std::array<uint32_t, 3> only{};  ///< From the start of the range.
};

/// The largest range for which the layer is quick.
inline constexpr uint64_t kMaxQuickLayerItems = 1024;

/// The most of a stream whose pages are readied ahead of the kernel. It is more than a flood fills
/// between two polls.
inline constexpr uint64_t kMaxBytesReadyAhead = 32 << 20;

struct StreamWishes {
  enum class Layer {
    kNever,
    kWhileQuick,  ///< For the first messages of a small kernel and range.
    kAlways,      ///< For as much as the layer's buffer can hold.
  };

  Layer layer = Layer::kNever;
  bool may_time_out = false;
  uint64_t max_record_bytes = kMaxRecordBytes;
  /// The layer's buffer is one storage buffer, and every device allows 128 MiB for that.
  uint64_t max_layer_bytes = 128 << 20;
};

/// Throws Error if `output` cannot be had from this range.
StreamPlan PlanStream(const KernelCode& code, const Range& range, const Output& output,
                      const StreamWishes& wishes, const DeviceFacts& device);

/// The least size that the layer's own buffer must be given for a plan.
uint32_t LayerBytes(const StreamPlan& plan);

}  // namespace clprintf2vk::runtime

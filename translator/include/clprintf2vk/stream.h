#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "clprintf2vk/reflection.h"
#include "clprintf2vk/target.h"

// How the runner library gets records off a device. Other programs want exact_text.h, and this
// header may change in any release.
//
// A call reserves its position in the launch's stream with one atomic add, and stores its record
// there. The start of the stream lies in the head. What does not fit goes round a ring, which so
// holds the end. Both are memory that the host can read even if the kernel never returns. On a
// device where such memory is dear, a spill in its own memory holds more of the start. Room that is
// reserved and not filled stays zero.
//
// A CPU's cores fight over that atomic. So where all work-items print alike, each can instead have
// a share of the head, in the order of their ids. Each then also marks its return in a byte of its
// own, for even an atomic that nobody contends for takes such a kernel as long as its printing.

namespace clprintf2vk {

/// The uniform buffer at binding 0 of StreamOptions::descriptor_set. Nothing that varies between
/// launches is compiled into the module. Sizes are in words.
struct StreamParameters {
  uint64_t head_address = 0;
  uint64_t ring_address = 0;
  uint64_t spill_address = 0;
  uint64_t faults_address = 0;
  uint64_t counters_address = 0;
  /// Words, kTallyStride bytes apart, that together count the work-items that returned. With
  /// StreamOptions::has_shares, a byte for each work-item instead, which it sets to 1.
  uint64_t tallies_address = 0;
  uint64_t shadow_address = 0;  ///< For Marker::kShadow.
  /// With StreamOptions::has_shares, the work-items in a row and in a plane of the range.
  uint32_t row_items = 0;
  uint32_t plane_items = 0;

  uint32_t head_words = 0;
  uint32_t ring_mask = 0;       ///< One less than its size, which is a power of two.
  uint32_t capacity = 0;        ///< The size of the spill if there is one, and else of the head.
  uint32_t fault_capacity = 0;  ///< In records.
  uint32_t layer_words = 0;     ///< The room in the layer's own buffer.
  /// A group counts in tally (x + y of its id) >> shift & mask, so that few contend for each.
  uint32_t tally_shift = 0;
  uint32_t tally_mask = 0;
  std::array<uint32_t, 3> only{};
  /// Both are 2, which the driver cannot know.
  std::array<uint32_t, 2> opaque_twos{2, 2};
};

/// On NVIDIA's GPUs, atomics within one such block of memory contend as if on one word.
inline constexpr uint32_t kTallyStride = 256;

/// They start as zeros.
struct StreamCounters {
  /// At twice this the cursor goes back by this, so from here on it is a lower bound.
  static constexpr uint32_t kCursorPeriod = 1 << 30;

  uint32_t cursor = 0;  ///< Words reserved.
  /// Calls that ended beyond the capacity. A work-item adds its own as it returns.
  uint32_t late_calls = 0;
  uint32_t faults = 0;
  /// Not zero if any work-item did. Those are missing from the tallies.
  uint32_t hit_loop_limit = 0;
  uint32_t layer_cursor = 0;  ///< Words reserved in the layer's buffer.
};

/// The room for each record of kFaultSite, which always names its work-item.
inline constexpr uint32_t kFaultRecordWords = 10;

/// What is compiled into a module. Each value makes a pipeline of its own.
struct StreamOptions {
  uint32_t descriptor_set = 0;
  bool work_items = false;  ///< Put the work-item in each record.
  bool filter = false;      ///< Record calls from StreamParameters::only alone.
  bool has_ring = false;    ///< Without one, the head must hold all that can be printed.
  bool has_spill = false;
  /// Each work-item has KernelShape::StreamWords of the head, and the cursor stays zero. It needs
  /// storageBuffer8BitAccess.
  bool has_shares = false;
  bool uses_layer = false;  ///< Send records as DebugPrintf too, while the layer has room.
  /// Above 1, a subgroup shares its reservations, and up to this many lanes a layer message. It
  /// must be a power of two, and needs the ballot and shuffle operations.
  uint32_t shared_lanes = 1;
  /// Write records by atomic exchange. Where a store is a branch for each lane, that is quicker to
  /// compile and slower to run. It needs 64-bit atomics.
  bool stores_by_exchange = false;

  auto operator<=>(const StreamOptions&) const = default;
};

/// What a kernel can put in its stream.
struct KernelShape {
  /// The most that one work-item can print.
  struct Bound {
    uint64_t calls = 0;
    uint64_t words = 0;  ///< Without work-items.
  };

  size_t print_places = 0;
  uint32_t site_limit = 0;  ///< Above every site that it prints from.
  bool may_fault = false;
  bool has_loops = false;
  bool has_barriers = false;
  bool prints_in_branches = false;  ///< Work-items may make different calls.
  std::optional<Bound> bound;       ///< No value if it prints in a loop, or copies strings.

  /// The most that one work-item takes in the stream, and in the layer's buffer. They need a bound.
  uint64_t StreamWords(bool work_items) const;
  uint64_t LayerWords(bool work_items) const;
};

/// One kernel, cut out of a translated module.
class KernelCode {
 public:
  KernelCode(std::span<const uint32_t> translated, const Kernel& kernel);

  /// A valid module, with the record markers and nothing else that is non-semantic.
  const std::vector<uint32_t>& words() const { return words_; }
  const KernelShape& shape() const { return shape_; }

  struct Loadable {
    std::vector<uint32_t> words;
    std::vector<std::string> features;  ///< By Vulkan's names, what its capabilities need.
  };
  /// The module for one device's driver, with code that writes the stream in place of the markers.
  /// `formats` are declared for a shader's storage images that have none, by parameter.
  Loadable ForDevice(const Kernel& kernel, const Target& target, const StreamOptions& options,
                     const std::map<size_t, ImageFormat>& formats = {}) const;

 private:
  std::vector<uint32_t> words_;
  KernelShape shape_;
};

/// The lines to add to an error when StreamCounters::hit_loop_limit is set.
std::string_view LoopLimitNotes();

/// Collects the parts of one stream that arrive as the layer's messages.
class PacketReceiver {
 public:
  /// Each part is put at its position, as far as `stream` reaches.
  explicit PacketReceiver(std::span<uint32_t> stream) : stream_(stream) {}

  /// Ignores text that is not a packet.
  void Receive(std::string_view layer_text);

  uint64_t messages() const { return messages_; }
  /// It equals StreamCounters::layer_cursor once all that was sent is here.
  uint64_t layer_words() const { return layer_words_; }

 private:
  std::span<uint32_t> stream_;
  uint64_t messages_ = 0;
  uint64_t layer_words_ = 0;
};

}  // namespace clprintf2vk

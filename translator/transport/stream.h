#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "translator/spirv/editor.h"

// The runner's transports. Both fill one stream of words: a call reserves its place with one atomic
// add, then stores its record there (direct), or sends it to the layer in pieces that each say
// where they belong. Room that a record reserves but does not fill stays zero.

namespace clprintf2vk::transport {

/// The uniform buffer at binding 0 of StreamOptions::descriptor_set. Nothing that varies between
/// runs is compiled into the module, so that the driver's shader cache works.
struct StreamParameters {
  uint64_t stream_address = 0;
  uint64_t counters_address = 0;
  uint32_t capacity = 0;     ///< In words, and below 2^31.
  uint32_t layer_words = 0;  ///< For Route::kBoth: how much of the stream the layer carries.
  std::array<uint32_t, 3> only{};
  /// The loop probe's bound, and the count that it should end with. The driver cannot see that
  /// they are equal, or it would conclude from the loop's exit test that the probe never fails.
  uint32_t probe_bound = 2;
  uint32_t probe_laps = 2;
};

/// They start as zeros. The kernel reaches them by address, because llvmpipe's bounds checks on a
/// descriptor would be most of the code that it has to compile for a call.
struct StreamCounters {
  static constexpr uint32_t kLoopLimitHit = 1;
  static constexpr uint32_t kLostCountsWrapped = 2;

  uint32_t cursor = 0;  ///< Words reserved. It reaches the capacity if anything was lost.
  uint32_t lost_calls = 0;
  uint32_t lost_words = 0;
  uint32_t flags = 0;
};

enum class Route {
  kNone,    ///< The kernel makes no records.
  kBuffer,  ///< Stored by device address.
  /// Sent through DebugPrintf. A record reserves all that it takes in the layer's own buffer, so
  /// the capacity guards that buffer too.
  kLayer,
  kBoth,  ///< Stored, and the start of the stream is also sent.
};

/// How to detect a driver that silently ends loops once an invocation has run too many iterations.
enum class LoopProbe {
  kNone,
  kAtEnd,          ///< Sets kLoopLimitHit.
  kAtEveryRecord,  ///< Also withholds the records made after that, which may be wrong.
};

struct StreamOptions {
  Route route = Route::kBuffer;
  uint32_t descriptor_set = 0;
  bool work_items = false;  ///< Put the work-item in each record.
  bool filter = false;      ///< Record calls from StreamParameters::only alone.
  /// Above 1, up to this many lanes of a subgroup share a reservation (kBuffer) or a message
  /// (kLayer). It must be a power of two, and needs the ballot and shuffle operations.
  uint32_t shared_lanes = 1;
  LoopProbe probe = LoopProbe::kNone;
  /// For kLayer with no shared lanes: store the records too, in case the kernel never ends.
  bool keep_copy = false;
  bool guard_idle_loads = false;  ///< See GuardIdleLoads.

  bool Stores() const { return route == Route::kBuffer || route == Route::kBoth || keep_copy; }
};

/// Replaces the markers of a module from KeepEntryPoint with code that writes the stream.
///
/// Leaves: a module that also needs shaderInt64 and bufferDeviceAddress.
void AttachStream(spirv::Editor& module, const StreamOptions& options);

/// The capacity that one call takes if its record has `words` words, no text, and full subgroups.
uint32_t ReservedWords(uint32_t words, const StreamOptions& options);

/// On Route::kBoth, the most that a word of the stream takes in the layer's buffer: it may be a
/// piece by itself, and a header that is written last is sent twice.
inline constexpr uint32_t kLayerWordsPerWord = 32;

/// Puts the pieces that arrive from the layer in their places.
class PieceReceiver {
 public:
  explicit PieceReceiver(std::span<uint32_t> stream) : stream_(stream) {}

  /// Ignores text that is not a piece of this stream.
  void Receive(std::string_view layer_text);

  uint64_t messages() const { return messages_; }
  /// What the messages so far reserved on Route::kLayer. It equals the cursor once all are here.
  uint64_t layer_words() const { return layer_words_; }
  /// The same for Route::kBoth, if no record has text.
  uint64_t stream_words() const { return stream_words_; }

 private:
  std::span<uint32_t> stream_;
  uint64_t messages_ = 0;
  uint64_t layer_words_ = 0;
  uint64_t stream_words_ = 0;
};

}  // namespace clprintf2vk::transport

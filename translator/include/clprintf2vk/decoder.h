#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "clprintf2vk/message.h"

namespace clprintf2vk {

enum class TextStyle {
  kPlain,   ///< The kernel's bytes and nothing else.
  kTagged,  ///< Each call after "[x,y,z file:line] ".
  kJson,    ///< One JSON object a line for each call.
};

struct DecodeOptions {
  /// Order calls by work-item, x fastest, keeping each work-item's own order. Records without a
  /// work-item stay as they are.
  bool sort = false;
  /// Added to every work-item that is reported.
  WorkItem global_offset{};

  // For WriteText only.
  TextStyle style = TextStyle::kPlain;
  unsigned threads = 0;  ///< 0 picks a number that suits the machine and the input.
};

/// A record of kFaultSite.
struct FaultRecord {
  std::optional<WorkItem> work_item;
  uint32_t access = 0;  ///< Unchecked: meant as an index into Kernel::checked_accesses.
  uint64_t pointer = 0;
  // For a fault at a CheckedPlace.
  uint32_t second_place = 0;  ///< A position in Kernel::checked_places counted from 1, or 0.
  uint64_t second_item = 0;   ///< The work-item that was there; see faults.h.
};

struct DecodeSummary {
  uint64_t calls = 0;
  uint64_t record_words = 0;        ///< Words in whole records, faults included.
  uint64_t damaged_words = 0;       ///< Words outside whole records, other than zeros.
  std::vector<FaultRecord> faults;  ///< In the order of the stream, or of work-items if sorted.
};

/// Receives text in order, in large blocks that hold whole calls.
using TextSink = std::function<void(std::string_view)>;

/// Turns records (record.h) into text. Any words are safe to pass: zeros between records are
/// skipped, and so is damage, up to the next whole record.
///
/// Sinks and callbacks run on the calling thread; an exception from one stops the decoding and
/// passes through. Several threads may use one decoder at once.
class RecordDecoder {
 public:
  /// Compiles every format. `sites` must outlive the decoder. Throws Error if a site is malformed.
  RecordDecoder(std::span<const PrintSite> sites, bool records_have_work_item);
  RecordDecoder(RecordDecoder&&) noexcept;
  RecordDecoder& operator=(RecordDecoder&&) noexcept;
  ~RecordDecoder();

  /// Formats on several threads, holding a few megabytes of text at a time.
  DecodeSummary WriteText(std::span<const uint32_t> words, const DecodeOptions& options,
                          const TextSink& sink) const;

  DecodeSummary ForEachMessage(std::span<const uint32_t> words, const DecodeOptions& options,
                               const MessageCallback& callback) const;

  /// The summary alone, which is much quicker than formatting.
  DecodeSummary Summarize(std::span<const uint32_t> words, const DecodeOptions& options = {}) const;

  /// The whole records that a stream's ring (stream.h) holds between two positions, in order and
  /// with plain headers. `site_limit` is that of the kernel's shape.
  std::vector<uint32_t> Unseal(std::span<const uint32_t> ring, uint32_t begin, uint32_t end,
                               uint32_t site_limit) const;

 private:
  struct State;
  std::unique_ptr<const State> state_;
};

}  // namespace clprintf2vk

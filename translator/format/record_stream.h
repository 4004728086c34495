#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "clprintf2vk/decoder.h"
#include "translator/abi/site_layout.h"

namespace clprintf2vk {

/// A whole, checked record, given by its header word.
using Record = const uint32_t*;

/// What is needed to find one site's records.
struct RecordShape {
  const SiteLayout* layout = nullptr;
  uint32_t words = 0;     ///< Without copied text.
  bool is_plain = false;  ///< Any words of that number are a valid record.
  size_t typical_text_bytes = 0;
};

/// Hands out the calls in a run of words, in batches. Faults and damage go into the summary.
class RecordStream {
 public:
  RecordStream(std::span<const uint32_t> words, std::span<const RecordShape> shapes,
               bool has_work_item, const DecodeOptions& options);

  /// Replaces `batch` with the next calls, a few hundred kilobytes of text. False at the end.
  bool NextBatch(std::vector<Record>& batch);

  /// Skips any calls that are left.
  DecodeSummary Finish();

  std::optional<WorkItem> WorkItemOf(Record record) const {
    if (!has_work_item_) return std::nullopt;
    return WorkItem{offset_[0] + record[1], offset_[1] + record[2], offset_[2] + record[3]};
  }

  /// The length of the record at `start`, or 0 if there is no whole, valid one.
  size_t Measure(const uint32_t* start) const;

 private:
  bool Scan(std::vector<Record>& batch);
  size_t CountRepeats(Record first, size_t stride) const;

  const uint32_t* next_;
  const uint32_t* end_;
  std::span<const RecordShape> shapes_;
  bool has_work_item_;
  WorkItem offset_;
  bool sort_;
  std::optional<std::vector<Record>> sorted_;
  size_t next_sorted_ = 0;
  std::vector<Record> faults_;
  DecodeSummary summary_;
};

constexpr uint32_t SiteOf(Record record) { return SiteOfHeader(*record); }

/// The words before a record's fixed part.
constexpr uint32_t LeadingWords(bool has_work_item) { return has_work_item ? 4 : 1; }

}  // namespace clprintf2vk

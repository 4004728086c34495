#include "translator/format/record_stream.h"

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

#include "clprintf2vk/faults.h"

namespace clprintf2vk {
namespace {

/// Large enough that handing a batch over costs nothing, and small enough to stay in the cache.
constexpr size_t kBatchTextBytes = 256 << 10;
/// Few enough to stay in the nearest cache while they are checked.
constexpr size_t kMaxRepeats = 128;

bool HasValidChoices(const uint32_t* fixed, const SiteLayout& layout) {
  return std::ranges::all_of(layout.choices, [&](const SiteLayout::Choice& choice) {
    return fixed[choice.word] < choice.count;
  });
}

void SortByWorkItem(std::vector<Record>& records) {
  const auto earlier = [](Record a, Record b) {
    return std::tie(a[3], a[2], a[1], a) < std::tie(b[3], b[2], b[1], b);
  };
  if (std::is_sorted(records.begin(), records.end(), earlier)) return;

  std::array<uint64_t, 3> extent{};
  for (const Record record : records) {
    for (size_t i = 0; i < 3; ++i) extent[i] = std::max(extent[i], uint64_t{record[1 + i]} + 1);
  }
  const double items = static_cast<double>(extent[0]) * extent[1] * extent[2];
  if (items > 4.0 * records.size() || records.size() > UINT32_MAX) {
    return std::sort(records.begin(), records.end(), earlier);
  }

  // In a flood most work-items print, so a counting sort is linear.
  const auto rank = [&](Record r) { return (r[3] * extent[1] + r[2]) * extent[0] + r[1]; };
  std::vector<uint32_t> position(static_cast<size_t>(items));
  for (const Record record : records) ++position[rank(record)];
  std::exclusive_scan(position.begin(), position.end(), position.begin(), uint32_t{0});
  std::vector<Record> sorted(records.size());
  for (const Record record : records) sorted[position[rank(record)]++] = record;
  records = std::move(sorted);
}

}  // namespace

RecordStream::RecordStream(std::span<const uint32_t> words, std::span<const RecordShape> shapes,
                           bool has_work_item, const DecodeOptions& options)
    : next_(words.data()),
      end_(words.data() + words.size()),
      shapes_(shapes),
      has_work_item_(has_work_item),
      offset_(options.global_offset),
      sort_(options.sort && has_work_item) {}

bool RecordStream::NextBatch(std::vector<Record>& batch) {
  batch.clear();
  if (!sort_) return Scan(batch);
  if (!sorted_) {
    sorted_.emplace();
    while (Scan(*sorted_)) continue;
    SortByWorkItem(*sorted_);
  }
  for (size_t bytes = 0; bytes < kBatchTextBytes && next_sorted_ < sorted_->size();) {
    batch.push_back((*sorted_)[next_sorted_++]);
    bytes += shapes_[SiteOf(batch.back())].typical_text_bytes;
  }
  return !batch.empty();
}

DecodeSummary RecordStream::Finish() {
  for (std::vector<Record> skipped; Scan(skipped);) skipped.clear();
  if (sort_) SortByWorkItem(faults_);
  for (const Record record : faults_) {
    const uint32_t* fixed = record + LeadingWords(has_work_item_);
    const auto pair_at = [&](size_t word) { return fixed[word] | uint64_t{fixed[word + 1]} << 32; };
    FaultRecord fault{WorkItemOf(record), fixed[0], pair_at(1)};
    if (IsPlaceFault(fault.access)) {
      fault.second_place = fixed[kFaultWords];
      fault.second_item = pair_at(kFaultWords + 1);
    }
    summary_.faults.push_back(fault);
  }
  return std::move(summary_);
}

/// Appends one batch of calls, and returns whether there were any.
bool RecordStream::Scan(std::vector<Record>& batch) {
  const size_t size_before = batch.size();
  const uint32_t* next = next_;
  const uint32_t* const end = end_;
  const std::span shapes = shapes_;
  uint64_t record_words = 0;
  size_t bytes = 0;
  const auto take = [&](const RecordShape& shape, size_t words) {
    batch.push_back(std::exchange(next, next + words));
    if (next != end && *next == 0) ++next;  // Padding.
    record_words += words;
    bytes += shape.typical_text_bytes + words;
  };
  const auto is_valid_without_text = [&](const RecordShape& shape) {
    return shape.layout->length_words.empty() &&
           HasValidChoices(next + LeadingWords(has_work_item_), *shape.layout);
  };
  while (next != end && bytes < kBatchTextBytes) {
    const uint32_t site = SiteOf(next);
    const bool is_plain = site < shapes.size() && shapes[site].is_plain &&
                          std::cmp_less_equal(shapes[site].words, end - next);
    const size_t words = is_plain ? shapes[site].words : Measure(next);
    if (words == 0) {
      summary_.damaged_words += *next++ != 0;
      continue;
    }
    if (site == kFaultSite) {
      faults_.push_back(std::exchange(next, next + words));
      record_words += words;
      continue;
    }
    const Record first = next;
    take(shapes[site], words);
    const size_t stride = next - first;
    if (const size_t repeats = CountRepeats(first, stride); repeats != 0) {
      batch.resize(batch.size() + repeats);
      for (Record& record : std::span(batch).last(repeats))
        record = std::exchange(next, next + stride);
      record_words += repeats * words;
      bytes += repeats * (shapes[site].typical_text_bytes + words);
      continue;
    }
    // Neighbours are usually as long. Stepping by a known length lets the processor run ahead,
    // where a look-up makes it wait for each header.
    const uint32_t* last_start = end - words;
    while (next <= last_start && bytes < kBatchTextBytes) {
      const uint32_t next_site = SiteOf(next);
      if (next_site >= shapes.size()) break;
      const RecordShape& shape = shapes[next_site];
      if (shape.words != words || !(shape.is_plain || is_valid_without_text(shape))) break;
      take(shape, words);
    }
  }
  next_ = next;
  summary_.record_words += record_words;
  summary_.calls += batch.size() - size_before;
  return batch.size() > size_before;
}

/// How many valid records of the same site follow `first`, each `stride` words after the one
/// before. It looks at one word of all of them at a time, which is much quicker than taking them in
/// turn.
size_t RecordStream::CountRepeats(Record first, size_t stride) const {
  const RecordShape& shape = shapes_[SiteOf(first)];
  const uint32_t* const second = first + stride;
  if (second == end_ || *second != *first || !shape.layout->length_words.empty()) return 0;

  size_t count = std::min((end_ - second) / stride, kMaxRepeats);
  const auto require = [&](size_t word, const auto& is_valid) {
    size_t valid = 0;
    while (valid < count && is_valid(second[valid * stride + word])) ++valid;
    count = valid;
  };
  require(0, [&](uint32_t header) { return header == *first; });
  if (stride > shape.words) require(shape.words, [](uint32_t padding) { return padding == 0; });
  for (const SiteLayout::Choice& choice : shape.layout->choices) {
    require(LeadingWords(has_work_item_) + choice.word,
            [&](uint32_t index) { return index < choice.count; });
  }
  return count;
}

size_t RecordStream::Measure(const uint32_t* start) const {
  const auto available = static_cast<size_t>(end_ - start);
  const uint32_t site = SiteOfHeader(*start);
  if (site >= shapes_.size()) {
    const size_t leading = LeadingWords(has_work_item_);
    if (site != kFaultSite || leading >= available) return 0;
    const size_t words = leading + (IsPlaceFault(start[leading]) ? kLongFaultWords : kFaultWords);
    return words <= available ? words : 0;
  }
  const RecordShape& shape = shapes_[site];
  size_t words = shape.words;
  if (words > available) return 0;
  const uint32_t* fixed = start + LeadingWords(has_work_item_);
  if (!HasValidChoices(fixed, *shape.layout)) return 0;
  for (const uint32_t word : shape.layout->length_words) {
    if (CopiedBytes(fixed[word]) > kMaxCopiedBytes) return 0;
    words += CopiedWords(fixed[word]);
  }
  return words <= available ? words : 0;
}

}  // namespace clprintf2vk

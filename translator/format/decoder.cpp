#include "clprintf2vk/decoder.h"

#include <algorithm>
#include <thread>

#include "clprintf2vk/fail.h"
#include "translator/abi/seal.h"
#include "translator/base/ordered_jobs.h"
#include "translator/format/call_formatter.h"
#include "translator/format/call_label.h"
#include "translator/format/record_stream.h"

namespace clprintf2vk {
namespace {

/// Beyond this many threads the sink is the limit.
constexpr size_t kMaxThreads = 8;
/// Starting a thread costs about as much as formatting a tenth of this.
constexpr size_t kWordsPerThread = 32 << 10;
/// A batch is sized by a guess. If its text grows past this, the rest waits until it is delivered.
constexpr size_t kMaxBlockBytes = 2 << 20;
/// Keeps batches finite for calls that print nothing.
constexpr size_t kCallOverheadBytes = 8;

struct PreparedSite {
  explicit PreparedSite(const PrintSite& original)
      : site(original), layout(LayOutSite(site)), label(site) {
    if (site.format) format.emplace(*site.format, site, layout);
  }
  PreparedSite(const PreparedSite&) = delete;  // `format` points at `layout`.

  const PrintSite& site;
  SiteLayout layout;
  CallLabel label;
  std::optional<CompiledFormat> format;
};

/// A batch of records on its way to becoming text. Threads must not share its cache lines.
struct alignas(128) Block {
  std::vector<Record> records;
  size_t formatted = 0;
  TextBuffer text;
  TextBuffer unescaped;
  CopiedFormats copied_formats;
};

size_t ThreadCount(size_t words, const DecodeOptions& options) {
  if (options.threads != 0) return options.threads;
  const size_t useful = std::min(words / kWordsPerThread, kMaxThreads);
  return useful <= 1 ? 1 : std::clamp<size_t>(std::thread::hardware_concurrency(), 1, useful);
}

}  // namespace

struct RecordDecoder::State {
  RecordStream Open(std::span<const uint32_t> words, const DecodeOptions& options) const {
    return {words, shapes, has_work_item, options};
  }

  void WriteCall(Record record, CopiedFormats& copied_formats, TextBuffer& out) const {
    const PreparedSite& prepared = *sites[SiteOf(record)];
    const uint32_t* fixed = record + LeadingWords(has_work_item);
    if (prepared.format) {
      prepared.format->Write(fixed, out);
    } else {
      copied_formats.Write(prepared.site, prepared.layout, fixed, out);
    }
  }

  /// Replaces the block's text with that of its next records.
  void Format(Block& block, const RecordStream& stream, TextStyle style) const {
    block.text.Clear();
    while (block.formatted < block.records.size() && block.text.size() < kMaxBlockBytes) {
      if (style == TextStyle::kPlain) {
        block.formatted +=
            CompiledFormat::WriteMany(std::span(block.records).subspan(block.formatted), formats,
                                      LeadingWords(has_work_item), block.text);
        if (block.formatted == block.records.size()) return;
      }
      const Record record = block.records[block.formatted++];
      const CallLabel& label = sites[SiteOf(record)]->label;
      if (style == TextStyle::kJson) {
        block.unescaped.Clear();
        WriteCall(record, block.copied_formats, block.unescaped);
        label.WriteJson(stream.WorkItemOf(record), block.unescaped.view(), block.text);
      } else {
        if (style == TextStyle::kTagged) label.WriteTag(stream.WorkItemOf(record), block.text);
        WriteCall(record, block.copied_formats, block.text);
      }
    }
  }

  bool has_work_item = false;
  std::vector<std::unique_ptr<PreparedSite>> sites;
  std::vector<RecordShape> shapes;
  std::vector<const CompiledFormat*> formats;  ///< Null where the records carry the format.
};

RecordDecoder::RecordDecoder(std::span<const PrintSite> sites, bool records_have_work_item) {
  if (sites.size() > kFaultSite)
    Fail(ErrorCode::kLimitExceeded, "a module may have at most {} printf calls", kFaultSite);
  auto state = std::make_unique<State>();
  state->has_work_item = records_have_work_item;
  for (const PrintSite& site : sites) {
    const PreparedSite& prepared = *state->sites.emplace_back(std::make_unique<PreparedSite>(site));
    const SiteLayout& layout = prepared.layout;
    state->formats.push_back(prepared.format ? &*prepared.format : nullptr);
    state->shapes.push_back(
        {.layout = &layout,
         .words = LeadingWords(records_have_work_item) + layout.fixed_words,
         .is_plain = layout.choices.empty() && layout.length_words.empty(),
         .typical_text_bytes =
             kCallOverheadBytes + (prepared.format ? prepared.format->typical_bytes() : 0)});
  }
  state_ = std::move(state);
}

RecordDecoder::RecordDecoder(RecordDecoder&&) noexcept = default;
RecordDecoder& RecordDecoder::operator=(RecordDecoder&&) noexcept = default;
RecordDecoder::~RecordDecoder() = default;

DecodeSummary RecordDecoder::WriteText(std::span<const uint32_t> words,
                                       const DecodeOptions& options, const TextSink& sink) const {
  RecordStream stream = state_->Open(words, options);
  const size_t threads = ThreadCount(words.size(), options);
  std::vector<Block> blocks(3 * threads - 2);
  const auto take = [&](size_t slot) {
    blocks[slot].formatted = 0;
    return stream.NextBatch(blocks[slot].records);
  };
  const auto work = [&](size_t slot) { state_->Format(blocks[slot], stream, options.style); };
  const auto deliver = [&](size_t slot) {
    const Block& block = blocks[slot];
    while (true) {
      if (block.text.size() > 0) sink(block.text.view());
      if (block.formatted == block.records.size()) return;
      work(slot);
    }
  };
  RunOrderedJobs(threads, blocks.size(), {take, work, deliver});
  return stream.Finish();
}

DecodeSummary RecordDecoder::ForEachMessage(std::span<const uint32_t> words,
                                            const DecodeOptions& options,
                                            const MessageCallback& callback) const {
  RecordStream stream = state_->Open(words, options);
  Block block;
  while (stream.NextBatch(block.records)) {
    for (const Record record : block.records) {
      block.text.Clear();
      state_->WriteCall(record, block.copied_formats, block.text);
      callback(
          {block.text.view(), stream.WorkItemOf(record), &state_->sites[SiteOf(record)]->site});
    }
  }
  return stream.Finish();
}

DecodeSummary RecordDecoder::Summarize(std::span<const uint32_t> words,
                                       const DecodeOptions& options) const {
  return state_->Open(words, options).Finish();
}

std::vector<uint32_t> RecordDecoder::Unseal(std::span<const uint32_t> ring, uint32_t begin,
                                            uint32_t end, uint32_t site_limit) const {
  std::vector<uint32_t> words;
  for (uint32_t position = begin; position < end; ++position) {
    words.push_back(ring[position % ring.size()]);
  }
  const RecordStream stream = state_->Open(words, {});
  std::vector<uint32_t> records;
  for (size_t i = 0; i < words.size();) {
    const uint32_t seal = words[i];
    const uint32_t site = seal & SealedSiteMask(site_limit);
    words[i] = RecordHeader(site);
    const std::span<const uint32_t> record(&words[i], stream.Measure(&words[i]));
    auto checksum = StartChecksum<uint32_t>(begin + i);
    for (size_t k = 1; k < record.size(); ++k) checksum = AddToChecksum(checksum, record[k]);
    if (record.empty() || Seal(checksum, site, site_limit) != seal) {
      ++i;
      continue;
    }
    records.insert(records.end(), record.begin(), record.end());
    i += record.size();
  }
  return records;
}

}  // namespace clprintf2vk

#include "translator/transport/attach_stream.h"

#include <cstddef>
#include <map>
#include <optional>
#include <utility>

#include "clprintf2vk/fail.h"
#include "translator/abi/packet.h"
#include "translator/abi/quirk.h"
#include "translator/abi/record.h"
#include "translator/abi/seal.h"
#include "translator/quirks/loop_limit.h"
#include "translator/transport/markers.h"
#include "translator/transport/send_packets.h"
#include "translator/transport/stream_access.h"

namespace clprintf2vk::transport {
namespace {

using spirv::Word;
using spv::Op;

/// Where the latest reservation lies, as bits. With none, its records are not wanted.
enum Place : uint32_t { kInHead = 1, kInRing = 2, kInSpill = 4 };

static_assert(kFaultRecordWords == Even(4 + kLongFaultWords));

/// How one run of a record's words is written.
struct RunForm {
  size_t words = 0;
  /// The position is even and padded to a pair, which halves the stores that a driver compiles.
  bool paired = false;
  uint32_t packed_lanes = 1;

  auto operator<=>(const RunForm&) const = default;
};

class StreamWriter final : public MarkerReplacer {
 public:
  StreamWriter(Generator& generator, StreamAccess& stream, const KernelShape& shape,
               const Target& target, const StreamOptions& options)
      : generator_(generator),
        shape_(shape),
        target_(target),
        options_(options),
        stream_(stream),
        loops_are_limited_(shape.has_loops && target.Has(Quirk::kLoopLimit)) {
    if (!loops_are_limited_) return;
    // A kernel that checks its accesses does not crash, and so reaches the probe at its end.
    const CutReport report = [this](Code& code) {
      stream_.Store(LoopLimitCounter(code), code.Constant(1), 32);
    };
    loop_was_cut_ = WatchLoopLimit(generator, shape.may_fault ? CutReport() : report);
  }

  void SetWorkItem(Code& code, std::array<Id, 3> work_item) override {
    if (options_.work_items || shape_.may_fault) {
      for (size_t i = 0; i < work_item.size(); ++i) work_item_[i].Set(AsWord(code, work_item[i]));
    }
    if (options_.has_shares) {
      const auto items_before = [&](Id coordinate, size_t stride) {
        return AsWord(code, coordinate) * stream_.Parameter(code, stride);
      };
      const CodeValue rank = AsWord(code, work_item[0]) +
                             items_before(work_item[1], offsetof(StreamParameters, row_items)) +
                             items_before(work_item[2], offsetof(StreamParameters, plane_items));
      rank_.Set(rank);
      next_in_share_.Set(rank * shape_.StreamWords(options_.work_items));
    }
    if (!options_.filter) return;
    CodeValue differences = code.Number(0);
    for (size_t i = 0; i < work_item.size(); ++i) {
      const CodeValue wanted =
          stream_.Parameter(code, offsetof(StreamParameters, only) + i * sizeof(uint32_t));
      differences = differences | (wanted - AsWord(code, work_item[i]));
    }
    filtered_out_.Set(differences);
  }

  /// One reservation for them all: an atomic is the slowest part to compile and to run.
  void BeginBatch(Code& code, std::span<const RecordMarker> batch) override {
    if (options_.uses_layer && options_.shared_lanes > 1) return;
    uint32_t words = 0;
    for (const RecordMarker& record : batch) words += Even(Size(record));
    batch_ = {Reserve(code.Number(words), batch.size(), true), 0, words};
  }

  void SaveBatchSoFar(Code&) override {
    const std::vector<Id> words = std::exchange(batch_.unwritten, {});
    if (!words.empty()) PutInRuns(batch_.start + (batch_.used - words.size()), words, words[0], 1);
  }

  void Record(Code& code, const RecordMarker& record) override {
    if (record.site == kFaultSite) return RecordFault(code, record);
    std::vector<Id> words = RecordWords(code, record, options_.work_items);
    const uint32_t size = Size(record);
    const bool has_text = record.text_words != 0;

    // Only in a ring or a packet does it matter where each record begins.
    if (batch_.used < batch_.words && !options_.has_ring && !options_.uses_layer)
      return AddToBatch(code, std::move(words));

    CodeValue start;
    if (batch_.used < batch_.words) {
      start = batch_.start + batch_.used;
      batch_.used += Even(size);
    } else {
      const CodeValue room = code.Number(Even(size));
      start = Reserve(has_text ? room + AsWord(code, record.text_words) : room, 1, !has_text);
    }
    if (record.status != 0) {
      const CodeValue is_lost = place_.Get(code).Equals(kInRing);
      code.Store(record.status,
                 code.Select(is_lost.id, code.Constant(~0U), code.Load(record.status)));
    }

    // The header goes last, so that a record cut short by a crash or a timeout is not read.
    const CodeValue checksum = Checksum(start, std::span(words).subspan(1));
    const CodeValue site = code.Number(record.site);
    if (has_text) words[0] = code.Constant(0);
    const Id sealed = has_text ? words[0] : Sealed(checksum, site);
    PutInRuns(start, words, sealed, has_text ? 1 : PackedLanes(size, options_.shared_lanes));
    if (!has_text) return;

    text_site_.Set(site);
    text_header_position_.Set(start);
    if (options_.has_ring) text_checksum_.Set(checksum);
    position_.Set(start + size);
    text_end_.Set(position_.Get(code) + AsWord(code, record.text_words));
    EndTextIfComplete(code);
  }

  void Text(Code& code, Id low, Id high) override {
    const CodeValue position = position_.Get(code);
    Put(position, std::array{low, high}, low, {});
    position_.Set(position + 2);
    if (options_.has_ring) {
      const CodeValue checksum = AddToChecksum(text_checksum_.Get(code), AsWord(code, low));
      text_checksum_.Set(AddToChecksum(checksum, AsWord(code, high)));
    }
    EndTextIfComplete(code);
  }

  void SetShadow(Code& code, std::array<Id, 2> variables) override {
    for (size_t i = 0; i < variables.size(); ++i) {
      code.Store(
          variables[i],
          stream_.Parameter(code, offsetof(StreamParameters, shadow_address) + i * sizeof(uint32_t))
              .id);
    }
  }

  void Epilogue(Code& code) override {
    if (late_calls_.is_used()) {
      const CodeValue calls = late_calls_.Get(code);
      code.If(calls.IsNonZero().id,
              [&] { stream_.AddToCounter(offsetof(StreamCounters, late_calls), calls); });
    }
    CountReturn(code);
  }

  void Finish() override { stream_.Finish(); }

 private:
  /// Room that BeginBatch reserved.
  struct Batch {
    CodeValue start;
    uint32_t used = 0;
    uint32_t words = 0;
    std::vector<Id> unwritten{};
  };

  /// Records that are written together leave a driver far less to compile.
  void AddToBatch(Code& code, std::vector<Id> words) {
    words.resize(Even(words.size()), code.Constant(0));
    batch_.unwritten.insert(batch_.unwritten.end(), words.begin(), words.end());
    batch_.used += words.size();
    if (batch_.used == batch_.words) SaveBatchSoFar(code);
  }

  uint32_t Size(const RecordMarker& record) const {
    return 1 + (options_.work_items ? work_item_.size() : 0) + record.fixed.size();
  }

  std::vector<Id> RecordWords(Code& code, const RecordMarker& record, bool with_work_item) {
    std::vector<Id> words{code.Constant(RecordHeader(record.site))};
    if (with_work_item) {
      for (PrivateWord& coordinate : work_item_) words.push_back(coordinate.Get(code).id);
    }
    words.insert(words.end(), record.fixed.begin(), record.fixed.end());
    return words;
  }

  /// Runs `body` unless the work-item is filtered out, or its values may come from a cut loop.
  void IfWanted(Code& code, bool heed_filter, const std::function<void()>& body) {
    const bool filters = heed_filter && options_.filter;
    if (!filters && loop_was_cut_ == 0) return body();
    CodeValue objections = filters ? filtered_out_.Get(code) : code.Number(0);
    if (loop_was_cut_ != 0) objections = objections | AsWord(code, code.Load(loop_was_cut_));
    code.If(objections.Equals(0).id, body);
  }

  CodeValue LoopLimitCounter(Code& code) {
    return stream_.Address(code, offsetof(StreamParameters, counters_address)) +
           offsetof(StreamCounters, hit_loop_limit);
  }

  /// A work-item that has spent its iterations counts itself in hit_loop_limit, and not in a tally.
  void CountReturn(Code& code) {
    CodeValue address = Tally(code);
    if (loops_are_limited_) {
      const size_t twos = offsetof(StreamParameters, opaque_twos);
      const Id is_spent = ProbeLoopLimit(
          generator_, code,
          {stream_.Parameter(code, twos).id, stream_.Parameter(code, twos + sizeof(uint32_t)).id});
      address =
          CodeValue{&code, is_spent, CodeValue::kBool}.Select(LoopLimitCounter(code), address);
    }
    if (options_.has_shares) return stream_.SetByte(address);
    if (options_.uses_layer || !target_.HasFeature("VK_SUBGROUP_FEATURE_BALLOT_BIT")) {
      stream_.AtomicAdd(address, code.Number(1));
      return;
    }
    const LaneCount lanes = CountActiveLanes(code);
    code.If(lanes.rank.Equals(0).id, [&] { stream_.AtomicAdd(address, lanes.total); });
  }

  CodeValue Tally(Code& code) {
    const CodeValue tallies = stream_.Address(code, offsetof(StreamParameters, tallies_address));
    if (options_.has_shares) return tallies + rank_.Get(code).Resize(64);
    // Old layers parse the module again for each message, which costs more than any contention.
    if (options_.uses_layer) return tallies;
    const Id group = generator_.LoadBuiltIn(code, spv::BuiltIn::WorkgroupId, 3);
    const CodeValue x = code.Extract(group, 0);
    const CodeValue shift = stream_.Parameter(code, offsetof(StreamParameters, tally_shift));
    const CodeValue mask = stream_.Parameter(code, offsetof(StreamParameters, tally_mask));
    const CodeValue tally = ((x + code.Extract(group, 1)) >> shift) & mask;
    return tallies + (tally * kTallyStride).Resize(64);
  }

  /// Faults have room of their own, so that no flood can push them out.
  void RecordFault(Code& caller, const RecordMarker& record) {
    if (record.fixed.size() != kFaultWords && record.fixed.size() != kLongFaultWords) {
      Fail(ErrorCode::kInvalidModule, "malformed module: a fault record has the wrong size");
    }
    std::vector<Id> words = RecordWords(caller, record, true);
    words.resize(Even(words.size()), caller.Constant(0));
    Id& function = record_fault_[words.size()];
    if (function == 0) {
      function = generator_.Function(words.size(), [&](Code& code, std::span<const Id> given) {
        IfWanted(code, false, [&] {
          const CodeValue slot =
              stream_.AddToCounter(offsetof(StreamCounters, faults), code.Number(1));
          code.If((slot < stream_.Parameter(code, offsetof(StreamParameters, fault_capacity))).id,
                  [&] {
                    StoreRun(stream_.Address(code, offsetof(StreamParameters, faults_address)),
                             slot * kFaultRecordWords, given, true);
                  });
        });
      });
    }
    caller.Call(function, words);
  }

  // Reserving room.

  /// Returns the position of `words` words for `calls` calls, and sets their place. `is_uniform`
  /// says that every lane asks for the same.
  CodeValue Reserve(CodeValue words, uint32_t calls, bool is_uniform) {
    const bool together = is_uniform && options_.shared_lanes > 1;
    Id& function = reserve_[together];
    if (function == 0) {
      function = generator_.Function(2, [&](Code& code, std::span<const Id> given) {
        place_.Set(code.Number(0));
        IfWanted(code, true, [&] {
          const CodeValue size = AsWord(code, given[0]);
          together ? AdvanceCursorTogether(size) : AdvanceCursor(size);
          FindPlace(position_.Get(code) + size, AsWord(code, given[1]));
        });
      });
    }
    words.code->Call(function, {words.id, words.code->Constant(calls)});
    return position_.Get(*words.code);
  }

  void AdvanceCursor(CodeValue words) {
    Code& code = *words.code;
    if (options_.has_shares) {
      position_.Set(next_in_share_.Get(code));
      return next_in_share_.Set(position_.Get(code) + words);
    }
    const CodeValue start = stream_.AddToCounter(offsetof(StreamCounters, cursor), words);
    position_.Set(start);
    if (!options_.has_ring) return;
    // Exactly one reservation covers the last word before the turning point. It moves the cursor
    // back, which would otherwise wrap round into the head.
    constexpr uint32_t kPeriod = StreamCounters::kCursorPeriod;
    code.If(((code.Number(2 * kPeriod - 1) - start) < words).id,
            [&] { stream_.AddToCounter(offsetof(StreamCounters, cursor), code.Number(-kPeriod)); });
  }

  /// One atomic for the subgroup: on a CPU the cores fight over the cursor.
  void AdvanceCursorTogether(CodeValue words) {
    Code& code = *words.code;
    const LaneCount lanes = CountActiveLanes(code);
    code.If(lanes.rank.Equals(0).id, [&] { AdvanceCursor(words * lanes.total); });
    const Id start = code.Uint(Op::OpGroupNonUniformBroadcastFirst,
                               {code.Constant(Word(spv::Scope::Subgroup)), position_.Get(code).id});
    position_.Set(AsWord(code, start) + words * lanes.rank);
  }

  void FindPlace(CodeValue end, CodeValue calls) {
    Code& code = *end.code;
    const auto ends_within = [&](size_t parameter) {
      return end.Compare(Op::OpULessThanEqual, stream_.Parameter(code, parameter));
    };
    const CodeValue in_head = ends_within(offsetof(StreamParameters, head_words));
    // Settled once for the reservation, so that each of its many stores has less to compile.
    for (size_t half = 0; half < base_.size(); ++half) {
      const auto word_of = [&](size_t address) {
        return stream_.Parameter(code, address + half * sizeof(uint32_t));
      };
      const CodeValue head = word_of(offsetof(StreamParameters, head_address));
      base_[half].Set(options_.has_ring
                          ? in_head.Select(head, word_of(offsetof(StreamParameters, ring_address)))
                          : head);
    }
    if (!options_.has_ring) return place_.Set(in_head.Select(kInHead, 0));
    const CodeValue no_mask = code.Number(~0U);
    mask_.Set(
        in_head.Select(no_mask, stream_.Parameter(code, offsetof(StreamParameters, ring_mask))));
    const CodeValue within_capacity = ends_within(offsetof(StreamParameters, capacity));
    // The spill stays clear while the head has room, since clearing it takes a submission.
    place_.Set(
        in_head.Select(code.Number(kInHead), within_capacity.Select(kInRing | kInSpill, kInRing)));
    const CodeValue late = within_capacity.Select(code.Number(0), calls);
    late_calls_.Set(late_calls_.Get(code) + late);
  }

  // Writing words.

  CodeValue Checksum(CodeValue position, std::span<const Id> words) const {
    if (!options_.has_ring) return position;
    CodeValue checksum = StartChecksum(position);
    for (const Id word : words) checksum = AddToChecksum(checksum, AsWord(*position.code, word));
    return checksum;
  }

  Id Sealed(CodeValue checksum, CodeValue site) const {
    return options_.has_ring ? Seal(checksum, site, shape_.site_limit).id : site.id;
  }

  /// Puts any number of words, last to first.
  void PutInRuns(CodeValue start, std::span<const Id> words, Id first_in_ring, uint32_t lanes) {
    for (uint32_t end = words.size(); end > 0;) {
      const uint32_t begin = (end - 1) / kMaxPacketWords * kMaxPacketWords;
      Put(start + begin, words.subspan(begin, end - begin),
          begin == 0 ? first_in_ring : words[begin], {.paired = true, .packed_lanes = lanes});
      end = begin;
    }
  }

  /// Writes up to kMaxPacketWords words in the latest reservation. In the ring, `first_in_ring`
  /// stands for the first.
  void Put(CodeValue position, std::span<const Id> words, Id first_in_ring, RunForm form) {
    form.words = words.size();
    Id& function = put_[form];
    if (function == 0) {
      function = generator_.Function(words.size() + 2, [&](Code& code, std::span<const Id> given) {
        code.If(place_.Get(code).IsNonZero().id,
                [&] { PutBody(AsWord(code, given[0]), given.subspan(2), given[1], form); });
      });
    }
    std::vector<Id> arguments{position.id, first_in_ring};
    arguments.insert(arguments.end(), words.begin(), words.end());
    position.code->Call(function, arguments);
  }

  void PutBody(CodeValue position, std::span<const Id> words, Id first_in_ring,
               const RunForm& form) {
    Code& code = *position.code;
    const auto has_place = [&](Place place) { return (place_.Get(code) & place).IsNonZero(); };
    const CodeValue low = base_[0].Get(code);
    const CodeValue base = code.Join(low, base_[1].Get(code));
    if (options_.has_ring) {
      std::vector<Id> stored(words.begin(), words.end());
      stored[0] = code.Select(has_place(kInRing).id, first_in_ring, words[0]);
      StoreRun(base, position, stored, form.paired, mask_.Get(code));
    } else {
      StoreRun(base, position, words, form.paired);
    }
    if (options_.has_spill) {
      code.If(has_place(kInSpill).id, [&] {
        StoreRun(stream_.Address(code, offsetof(StreamParameters, spill_address)), position, words,
                 form.paired);
      });
    }
    if (!options_.uses_layer) return;
    form.packed_lanes > 1 ? SendPackedLanes(generator_, stream_, position, words, form.packed_lanes)
                          : SendPacket(stream_, position, words);
  }

  /// Stores last to first. With a `mask`, positions wrap round.
  void StoreRun(CodeValue base, CodeValue position, std::span<const Id> words, bool paired,
                std::optional<CodeValue> mask = std::nullopt) {
    const std::vector<Id> pairs = paired ? Pairs(*base.code, words) : std::vector<Id>();
    const std::span<const Id> values = paired ? pairs : words;
    const uint32_t step = paired ? 2 : 1;
    const auto address_of = [&](CodeValue index) {
      return base + (index * sizeof(uint32_t)).Resize(64);
    };
    const CodeValue first = mask ? base : address_of(position);
    for (size_t i = values.size(); i-- > 0;) {
      const CodeValue address =
          mask ? address_of((position + i * step) & *mask) : first + i * step * sizeof(uint32_t);
      options_.stores_by_exchange ? stream_.Exchange(address, values[i], 32 * step)
                                  : stream_.Store(address, values[i], 32 * step);
    }
  }

  void EndTextIfComplete(Code& caller) {
    if (end_text_ == 0) {
      end_text_ = generator_.Function(0, [&](Code& code, std::span<const Id>) {
        const CodeValue end = text_end_.Get(code);
        code.If(position_.Get(code).Equals(end).id, [&] {
          const CodeValue site = text_site_.Get(code);
          const Id header = (site | RecordHeader(0)).id;
          const Id sealed = Sealed(text_checksum_.Get(code), site);
          Put(text_header_position_.Get(code), std::array{header}, sealed, {});
        });
      });
    }
    caller.Call(end_text_);
  }

  Generator& generator_;
  const KernelShape& shape_;
  const Target& target_;
  const StreamOptions& options_;
  StreamAccess& stream_;
  bool loops_are_limited_;
  Batch batch_;

  Id loop_was_cut_ = 0;
  std::array<PrivateWord, 3> work_item_{PrivateWord(generator_), PrivateWord(generator_),
                                        PrivateWord(generator_)};
  PrivateWord filtered_out_{generator_};
  PrivateWord rank_{generator_};
  PrivateWord next_in_share_{generator_};
  PrivateWord position_{generator_};
  PrivateWord place_{generator_};
  std::array<PrivateWord, 2> base_{PrivateWord(generator_), PrivateWord(generator_)};
  PrivateWord mask_{generator_};
  PrivateWord late_calls_{generator_};
  // The record whose text is being written.
  PrivateWord text_site_{generator_};
  PrivateWord text_header_position_{generator_};
  PrivateWord text_checksum_{generator_};
  PrivateWord text_end_{generator_};

  // Functions, each made when first needed.
  std::map<bool, Id> reserve_;
  std::map<RunForm, Id> put_;
  Id end_text_ = 0;
  std::map<size_t, Id> record_fault_;  ///< By the words that it stores.
};

}  // namespace

void AttachStream(spirv::Generator& generator, StreamAccess& stream, const KernelShape& shape,
                  const Target& target, const StreamOptions& options) {
  StreamWriter writer(generator, stream, shape, target, options);
  ReplaceMarkers(generator, writer);
}

}  // namespace clprintf2vk::transport

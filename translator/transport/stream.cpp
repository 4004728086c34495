#include "translator/transport/stream.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <map>

#include "translator/printf/record.h"
#include "translator/transport/layer_message.h"
#include "translator/transport/markers.h"

namespace clprintf2vk::transport {
namespace {

using spirv::Section;
using spirv::Word;
using spv::Op;
using spv::StorageClass;

// A piece starts with two control words: its position, and `lane mask << 16 | words per lane`.
// Then come the words of the sender and of each lane `sender ^ i`, padded to pairs. The sender is
// the lowest lane in the mask, and the words of lanes outside the mask mean nothing.
constexpr uint32_t kControlWords = 2;
constexpr uint32_t kLaneMaskShift = 16;
constexpr uint32_t kMaxPackedLanes = 16;
constexpr uint32_t kMaxPieceWords = 32;

/// The position of a record that has no place. It stays above any capacity as offsets are added.
constexpr uint32_t kNowhere = 0x80000000;

constexpr uint32_t kSubgroupVersion = 0x00010300;
constexpr uint32_t kDeviceAddressVersion = 0x00010500;

constexpr uint32_t Even(uint32_t words) { return words + words % 2; }

constexpr uint32_t PieceCost(uint32_t words, uint32_t lanes = 1) {
  return kLayerOverheadWords + kControlWords + lanes * Even(words);
}

static_assert(kLayerWordsPerWord >= 2 * PieceCost(1));

/// How many lanes' records of this size fit one message.
uint32_t PackedLanes(uint32_t words, const StreamOptions& options) {
  const uint32_t fitting = std::bit_floor((kMaxMessageWords - kControlWords) / Even(words));
  return std::clamp(fitting, 1U, std::min(options.shared_lanes, kMaxPackedLanes));
}

uint32_t UnsharedCost(uint32_t words, Route route) {
  if (route != Route::kLayer) return Even(words);
  const uint32_t rest = words % kMaxPieceWords;
  return words / kMaxPieceWords * PieceCost(kMaxPieceWords) + (rest != 0 ? PieceCost(rest) : 0);
}

class StreamCarrier final : public Carrier {
 public:
  StreamCarrier(Generator& generator, const StreamOptions& options)
      : generator_(generator), module_(generator.module()), options_(options) {
    module_.set_version(std::max(module_.version(), kSubgroupVersion));
    module_.Capability(spv::Capability::Int64);
    DeclareBuffers();
    if (options_.route == Route::kNone) return;
    capacity_ = generator_.PrivateWord();
    position_ = generator_.PrivateWord(kNowhere);
    lost_calls_ = generator_.PrivateWord();
    lost_words_ = generator_.PrivateWord();
    if (options_.filter) selected_ = generator_.PrivateWord();
    if (options_.work_items) {
      for (Id& variable : work_item_) variable = generator_.PrivateWord();
    }
    if (Stores()) {
      UseDeviceAddresses();
      address_ = generator_.Variable(StorageClass::Private, module_.UintType(64));
    }
  }

  void Prologue(Code& code) override {
    if (options_.route == Route::kNone) return;
    code.Store(capacity_, Parameter(code, offsetof(StreamParameters, capacity)));
    if (Stores()) code.Store(address_, code.Pair(Parameter(code, 0), Parameter(code, 4)));
  }

  void SetWorkItem(Code& code, std::array<Id, 3> work_item) override {
    if (options_.route == Route::kNone) return;
    Id selected = code.Constant(1);
    for (size_t i = 0; i < work_item.size(); ++i) {
      if (options_.work_items) code.Store(work_item_[i], work_item[i]);
      if (!options_.filter) continue;
      const Id wanted = Parameter(code, offsetof(StreamParameters, only) + i * sizeof(uint32_t));
      selected =
          code.Select(code.Bool(Op::OpIEqual, {work_item[i], wanted}), selected, code.Constant(0));
    }
    if (options_.filter) code.Store(selected_, selected);
  }

  void Record(Code& code, const RecordMarker& record) override {
    std::vector<Id> words{code.Constant(kRecordTag | record.site)};
    if (options_.work_items) {
      for (const Id variable : work_item_) words.push_back(code.Load(variable));
    }
    words.insert(words.end(), record.fixed.begin(), record.fixed.end());
    const auto size = static_cast<uint32_t>(words.size());
    const bool filtered = options_.filter && record.site != kFaultSite;

    // Lanes that share do not each learn their own outcome, and all need the same room.
    const bool shares = options_.shared_lanes > 1 && !filtered && record.status == 0 &&
                        record.text_words == 0 && options_.probe != LoopProbe::kAtEveryRecord;
    if (shares && options_.route == Route::kLayer && PackedLanes(size, options_) > 1) {
      code.Call(SendPacked(size), words);
      return;
    }
    const Id cost = Cost(code, size, record.text_words);
    code.Call(shares && options_.route == Route::kBuffer ? ReserveTogether() : Reserve(filtered),
              {cost});
    if (record.status != 0) {
      const Id lost = code.Bool(Op::OpINotEqual, {code.Load(lost_words_), code.Constant(0)});
      code.Store(record.status, code.Select(lost, code.Constant(~0U), code.Load(record.status)));
    }

    // The header goes last, so that a record cut short by a crash or a timeout is not read.
    const Id start = code.Load(position_);
    const Id header = words[0];
    if (record.text_words != 0) words[0] = code.Constant(0);
    for (uint32_t end = size; end > 0;) {
      const uint32_t begin = (end - 1) / kMaxPieceWords * kMaxPieceWords;
      Put(code, code.Plus(start, begin), std::span(words).subspan(begin, end - begin), true);
      end = begin;
    }
    if (record.text_words != 0) BeginText(code, header, start, size, record.text_words);
  }

  void Text(Code& code, Id low, Id high) override {
    const Id position = code.Load(position_);
    Put(code, position, std::array{low, high}, false);
    code.Store(position_, code.Plus(position, 2));
    code.Call(EndTextIfComplete());
  }

  void Epilogue(Code& code) override {
    if (options_.probe != LoopProbe::kNone) {
      code.If(LoopLimitHit(code), [&] { SetFlag(code, StreamCounters::kLoopLimitHit); });
    }
    if (options_.route == Route::kNone) return;
    const Id lost = code.Load(lost_words_);
    code.If(code.Bool(Op::OpINotEqual, {lost, code.Constant(0)}), [&] {
      // Each invocation moves the cursor past the end at most once, and takes that back here, so
      // the cursor cannot wrap however much is lost.
      Atomic(code, Op::OpAtomicUMin, offsetof(StreamCounters, cursor), code.Load(capacity_));
      Atomic(code, Op::OpAtomicIAdd, offsetof(StreamCounters, lost_calls), code.Load(lost_calls_));
      const Id before = Atomic(code, Op::OpAtomicIAdd, offsetof(StreamCounters, lost_words), lost);
      code.If(code.Bool(Op::OpULessThan, {code.Add(before, lost), before}),
              [&] { SetFlag(code, StreamCounters::kLostCountsWrapped); });
    });
  }

 private:
  bool Stores() const { return options_.route == Route::kBuffer || options_.route == Route::kBoth; }

  // The two buffers.

  Id DeclareBlock(StorageClass storage, size_t bytes, uint32_t binding) {
    const Id type = module_.NewId();
    spirv::Words members(1 + bytes / sizeof(uint32_t), module_.UintType());
    members[0] = type;
    spirv::Append(module_[Section::kGlobals], Op::OpTypeStruct, members);
    module_.Decorate(type, spv::Decoration::Block);
    for (uint32_t i = 0; i + 1 < members.size(); ++i) {
      spirv::Append(module_[Section::kDecorations], Op::OpMemberDecorate,
                    {type, i, Word(spv::Decoration::Offset), i * 4});
    }
    const Id variable = generator_.Variable(storage, type);
    module_.Decorate(variable, spv::Decoration::DescriptorSet, {options_.descriptor_set});
    module_.Decorate(variable, spv::Decoration::Binding, {binding});
    return variable;
  }

  void DeclareBuffers() {
    parameters_ = DeclareBlock(StorageClass::Uniform, sizeof(StreamParameters), kParametersBinding);
    counters_ = DeclareBlock(StorageClass::StorageBuffer, sizeof(StreamCounters), kCountersBinding);
  }

  void UseDeviceAddresses() {
    module_.Capability(spv::Capability::PhysicalStorageBufferAddresses);
    if (module_.version() < kDeviceAddressVersion) {
      module_.Extension("SPV_KHR_physical_storage_buffer");
    }
    module_[Section::kMemoryModel].at(1) = Word(spv::AddressingModel::PhysicalStorageBuffer64);
  }

  Id Member(Code& code, StorageClass storage, Id block, size_t offset) {
    return code.Value(Op::OpAccessChain, module_.PointerType(storage, module_.UintType()),
                      {block, code.Constant(offset / sizeof(uint32_t))});
  }

  Id Parameter(Code& code, size_t offset) {
    return code.Load(Member(code, StorageClass::Uniform, parameters_, offset));
  }

  Id Atomic(Code& code, Op op, size_t counter, Id value) {
    // Device scope would need a further feature under the Vulkan memory model.
    const bool vulkan_model =
        module_[Section::kMemoryModel].at(2) == Word(spv::MemoryModel::Vulkan);
    const Id scope =
        code.Constant(Word(vulkan_model ? spv::Scope::QueueFamily : spv::Scope::Device));
    return code.Uint(op, {Member(code, StorageClass::StorageBuffer, counters_, counter), scope,
                          code.Constant(0), value});
  }

  void SetFlag(Code& code, uint32_t flag) {
    Atomic(code, Op::OpAtomicOr, offsetof(StreamCounters, flags), code.Constant(flag));
  }

  /// Once llvmpipe's iteration limit is spent every loop runs just once, so this one falls short.
  Id LoopLimitHit(Code& code) {
    if (laps_ == 0) laps_ = generator_.PrivateWord();
    const auto laps_below = [&](size_t parameter) {
      return code.Bool(Op::OpULessThan, {code.Load(laps_), Parameter(code, parameter)});
    };
    code.Store(laps_, code.Constant(0));
    code.While([&] { return laps_below(offsetof(StreamParameters, probe_bound)); },
               [&] { code.Store(laps_, code.Plus(code.Load(laps_), 1)); });
    return laps_below(offsetof(StreamParameters, probe_laps));
  }

  // Reserving room.

  Id Cost(Code& code, uint32_t words, Id text_words) {
    const uint32_t fixed = UnsharedCost(words, options_.route);
    if (text_words == 0) return code.Constant(fixed);
    if (options_.route != Route::kLayer) return code.Plus(text_words, fixed);
    const Id units = code.Uint(Op::OpShiftRightLogical, {text_words, code.Constant(1)});
    return code.Plus(code.Uint(Op::OpIMul, {units, code.Constant(PieceCost(2))}),
                     fixed + PieceCost(1));
  }

  /// Sets `position_` to the start of `cost` words for `calls` calls, or counts them as lost.
  void Claim(Code& code, Id cost, Id calls) {
    const Id zero = code.Constant(0);
    const Id lost_words = code.Load(lost_words_);
    const Id step = code.Select(code.Bool(Op::OpIEqual, {lost_words, zero}), cost, zero);
    const Id start = Atomic(code, Op::OpAtomicIAdd, offsetof(StreamCounters, cursor), step);
    const Id fits = code.Bool(Op::OpULessThanEqual, {code.Add(start, cost), code.Load(capacity_)});
    code.Store(position_, code.Select(fits, start, code.Constant(kNowhere)));
    code.Store(lost_words_, code.Add(lost_words, code.Select(fits, zero, cost)));
    code.Store(lost_calls_, code.Add(code.Load(lost_calls_), code.Select(fits, zero, calls)));
  }

  /// A function of the cost, which reserves room for one invocation's record.
  Id Reserve(bool filtered) {
    Id& function = reserve_[filtered];
    if (function != 0) return function;
    return function = generator_.Function(1, [&](Code& code, std::span<const Id> cost) {
      const auto claim = [&] { Claim(code, cost[0], code.Constant(1)); };
      Id wanted = 0;
      if (filtered) wanted = code.Bool(Op::OpINotEqual, {code.Load(selected_), code.Constant(0)});
      if (options_.probe == LoopProbe::kAtEveryRecord) {
        const Id sound = code.Bool(Op::OpLogicalNot, {LoopLimitHit(code)});
        wanted = wanted != 0 ? code.Bool(Op::OpLogicalAnd, {wanted, sound}) : sound;
      }
      if (wanted == 0) return claim();
      code.Store(position_, code.Constant(kNowhere));
      code.If(wanted, claim);
    });
  }

  Id Subgroup(Code& code) { return code.Constant(Word(spv::Scope::Subgroup)); }

  Id ActiveLanes(Code& code) {
    module_.Capability(spv::Capability::GroupNonUniformBallot);
    return code.Value(Op::OpGroupNonUniformBallot,
                      module_.Type(Op::OpTypeVector, {module_.UintType(), 4}),
                      {Subgroup(code), module_.Bool(true)});
  }

  /// Like Reserve, but with one atomic for the subgroup: on a CPU the cores fight over the cursor.
  Id ReserveTogether() {
    if (reserve_together_ != 0) return reserve_together_;
    return reserve_together_ = generator_.Function(1, [&](Code& code, std::span<const Id> cost) {
      const Id lanes = ActiveLanes(code);
      const auto count = [&](spv::GroupOperation operation) {
        return code.Uint(Op::OpGroupNonUniformBallotBitCount,
                         {Subgroup(code), Word(operation), lanes});
      };
      const Id calls = count(spv::GroupOperation::Reduce);
      const Id rank = count(spv::GroupOperation::ExclusiveScan);
      code.If(code.Bool(Op::OpIEqual, {rank, code.Constant(0)}),
              [&] { Claim(code, code.Uint(Op::OpIMul, {cost[0], calls}), calls); });
      const Id start =
          code.Uint(Op::OpGroupNonUniformBroadcastFirst, {Subgroup(code), code.Load(position_)});
      code.Store(position_, code.Add(start, code.Uint(Op::OpIMul, {cost[0], rank})));
    });
  }

  // Writing words.

  static std::vector<Id> Pairs(Code& code, std::span<const Id> words) {
    std::vector<Id> pairs;
    for (size_t i = 0; i < words.size(); i += 2) {
      pairs.push_back(code.Pair(words[i], i + 1 < words.size() ? words[i + 1] : code.Constant(0)));
    }
    return pairs;
  }

  /// Writes up to kMaxPieceWords words, unless their record has no place. `paired` says that the
  /// position is even and padded to a pair, which halves the stores that the driver must compile.
  void Put(Code& code, Id position, std::span<const Id> words, bool paired) {
    Id& function = put_[{words.size(), paired}];
    if (function == 0) {
      function = generator_.Function(words.size() + 1, [&](Code& body, std::span<const Id> given) {
        PutBody(body, given[0], given.subspan(1), paired);
      });
    }
    std::vector<Id> arguments{position};
    arguments.insert(arguments.end(), words.begin(), words.end());
    code.Call(function, arguments);
  }

  void PutBody(Code& code, Id position, std::span<const Id> words, bool paired) {
    const auto size = static_cast<uint32_t>(words.size());
    const std::vector<Id> pairs = Pairs(code, words);
    const auto send = [&] {
      Send(code, position, code.Constant(1 << kLaneMaskShift | size), pairs);
    };
    code.If(code.Bool(Op::OpULessThan, {position, code.Load(capacity_)}), [&] {
      if (!Stores()) return send();
      StoreAll(code, position, paired ? pairs : words, paired ? 64 : 32);
    });
    if (options_.route != Route::kBoth) return;
    const Id limit = Parameter(code, offsetof(StreamParameters, layer_words));
    code.If(code.Bool(Op::OpULessThanEqual, {code.Plus(position, size), limit}), send);
  }

  /// Stores last to first. Volatile keeps that order, and lets the host read a hung kernel's words.
  void StoreAll(Code& code, Id position, std::span<const Id> values, uint32_t bits) {
    const Id wide = module_.UintType(64);
    const Id pointer =
        module_.PointerType(StorageClass::PhysicalStorageBuffer, module_.UintType(bits));
    const Id bytes = code.Uint(Op::OpIMul, {position, code.Constant(sizeof(uint32_t))});
    const Id base = code.Value(
        Op::OpIAdd, wide,
        {code.Value(Op::OpLoad, wide, {address_}), code.Value(Op::OpUConvert, wide, {bytes})});
    const uint32_t access = Word(spv::MemoryAccessMask::Volatile | spv::MemoryAccessMask::Aligned);
    for (size_t i = values.size(); i-- > 0;) {
      const Id address =
          i == 0 ? base
                 : code.Value(Op::OpIAdd, wide, {base, module_.Constant(wide, 64, i * bits / 8)});
      code.Effect(Op::OpStore, {code.Value(Op::OpConvertUToPtr, pointer, {address}), values[i],
                                access, bits / 8});
    }
  }

  static void Send(Code& code, Id position, Id shape, std::span<const Id> pairs) {
    std::vector<Id> operands{code.Pair(position, shape)};
    operands.insert(operands.end(), pairs.begin(), pairs.end());
    code.DebugPrintf(MessageFormat(operands.size(), OperandWidth::kTwoWords), operands);
  }

  /// A function of a record's words, which sends those of neighbouring lanes in one message.
  Id SendPacked(uint32_t size) {
    Id& function = send_packed_[size];
    if (function != 0) return function;
    module_.Capability(spv::Capability::GroupNonUniformShuffle);
    return function = generator_.Function(size, [&](Code& code, std::span<const Id> words) {
      const uint32_t lanes = PackedLanes(size, options_);
      const auto masked = [&](Id value, uint32_t mask) {
        return code.Uint(Op::OpBitwiseAnd, {value, code.Constant(mask)});
      };
      const Id zero = code.Constant(0);
      const Id lane = generator_.LoadBuiltIn(code, spv::BuiltIn::SubgroupLocalInvocationId, 1);
      const Id nearby = code.Uint(
          Op::OpVectorExtractDynamic,
          {ActiveLanes(code), code.Uint(Op::OpShiftRightLogical, {lane, code.Constant(5)})});
      const auto cluster_bits = [&](Id count) {
        return code.Uint(Op::OpBitFieldUExtract, {nearby, masked(lane, 32 - lanes), count});
      };
      const Id mask = cluster_bits(code.Constant(lanes));
      const Id sends = code.Bool(Op::OpIEqual, {cluster_bits(masked(lane, lanes - 1)), zero});

      const std::vector<Id> own = Pairs(code, words);
      std::vector<Id> pairs = own;
      for (uint32_t i = 1; i < lanes; ++i) {
        for (const Id pair : own) {
          pairs.push_back(code.Value(Op::OpGroupNonUniformShuffleXor, module_.UintType(64),
                                     {Subgroup(code), pair, code.Constant(i)}));
        }
      }
      // Every lane takes part, so that none can reach its next call before this one has a place.
      Claim(code, code.Select(sends, code.Constant(PieceCost(size, lanes)), zero),
            code.Select(sends, code.Uint(Op::OpBitCount, {mask}), zero));
      const Id position = code.Select(sends, code.Load(position_), code.Constant(kNowhere));
      code.If(code.Bool(Op::OpULessThan, {position, code.Load(capacity_)}), [&] {
        const Id shifted = code.Uint(Op::OpShiftLeftLogical, {mask, code.Constant(kLaneMaskShift)});
        Send(code, position, code.Plus(shifted, size), pairs);
      });
    });
  }

  // Text.

  void BeginText(Code& code, Id header, Id start, uint32_t fixed_words, Id text_words) {
    const Id end_text = EndTextIfComplete();
    const Id text = code.Plus(start, fixed_words);
    code.Store(header_, header);
    code.Store(header_position_, start);
    code.Store(position_, text);
    code.Store(text_end_, code.Add(text, text_words));
    code.Call(end_text);
  }

  Id EndTextIfComplete() {
    if (end_text_ != 0) return end_text_;
    header_ = generator_.PrivateWord();
    header_position_ = generator_.PrivateWord();
    text_end_ = generator_.PrivateWord();
    return end_text_ = generator_.Function(0, [&](Code& code, std::span<const Id>) {
      const Id complete = code.Bool(Op::OpIEqual, {code.Load(position_), code.Load(text_end_)});
      Put(code, code.Select(complete, code.Load(header_position_), code.Constant(kNowhere)),
          std::array{code.Load(header_)}, false);
    });
  }

  Generator& generator_;
  spirv::Editor& module_;
  const StreamOptions& options_;

  Id parameters_ = 0;
  Id counters_ = 0;

  // Private variables.
  Id address_ = 0;
  Id capacity_ = 0;
  Id position_ = 0;
  Id lost_calls_ = 0;
  Id lost_words_ = 0;
  Id selected_ = 0;
  std::array<Id, 3> work_item_{};
  Id header_ = 0;
  Id header_position_ = 0;
  Id text_end_ = 0;
  Id laps_ = 0;

  // Functions, each made when first needed.
  std::array<Id, 2> reserve_{};
  Id reserve_together_ = 0;
  Id end_text_ = 0;
  std::map<std::pair<size_t, bool>, Id> put_;
  std::map<uint32_t, Id> send_packed_;
};

}  // namespace

void AttachStream(spirv::Editor& module, const StreamOptions& options) {
  Generator generator(module);
  StreamCarrier carrier(generator, options);
  ReplaceMarkers(generator, carrier);
}

uint32_t ReservedWords(uint32_t words, const StreamOptions& options) {
  if (options.work_items) words += 3;
  const uint32_t lanes = options.route == Route::kLayer ? PackedLanes(words, options) : 1;
  if (lanes == 1) return UnsharedCost(words, options.route);
  return (PieceCost(words, lanes) + lanes - 1) / lanes;
}

void PieceReceiver::Receive(std::string_view layer_text) {
  std::array<uint32_t, kMaxMessageWords> storage;
  const auto message = ParseMessage(layer_text, OperandWidth::kTwoWords, storage);
  if (!message) return;
  size_t position = (*message)[0];
  const uint32_t mask = (*message)[1] >> kLaneMaskShift;
  const uint32_t size = (*message)[1] & ((1 << kLaneMaskShift) - 1);
  if (mask == 0 || size == 0) return;
  const std::span<const uint32_t> payload = message->subspan(kControlWords);
  const size_t lanes = payload.size() / Even(size);
  const auto sender = static_cast<uint32_t>(std::countr_zero(mask));
  for (uint32_t rest = mask; rest != 0; rest &= rest - 1, position += size) {
    const uint32_t slot = std::countr_zero(rest) ^ sender;
    if (slot >= lanes || position + size > stream_.size()) return;
    std::ranges::copy(payload.subspan(slot * Even(size), size), &stream_[position]);
  }
  ++messages_;
  stream_words_ += payload.size();
  layer_words_ += kLayerOverheadWords + message->size();
}

}  // namespace clprintf2vk::transport

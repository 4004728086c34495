#include <algorithm>
#include <bit>
#include <cstddef>
#include <map>

#include "translator/abi/piece.h"
#include "translator/abi/record.h"
#include "translator/quirks/guard_idle_loads.h"
#include "translator/transport/markers.h"
#include "translator/transport/stream.h"

namespace clprintf2vk::transport {
namespace {

using spirv::Section;
using spirv::Word;
using spv::Op;
using spv::StorageClass;

constexpr uint32_t kMaxPieceWords = 32;
constexpr uint32_t kVectorBytes = 16;

/// The position of a record that has no place. It stays above any capacity as offsets are added.
constexpr uint32_t kNowhere = 0x80000000;

constexpr uint32_t kSubgroupVersion = 0x00010300;
constexpr uint32_t kDeviceAddressVersion = 0x00010500;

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
    UseDeviceAddresses();
    DeclareParameters();
    if (options_.guard_idle_loads) GuardIdleLoads(module_, counters_address_);
    if (options_.route == Route::kNone) return;
    capacity_ = generator_.PrivateWord();
    position_ = generator_.PrivateWord(kNowhere);
    lost_calls_ = generator_.PrivateWord();
    lost_words_ = generator_.PrivateWord();
    if (options_.filter) selected_ = generator_.PrivateWord();
    if (options_.work_items) {
      for (Id& variable : work_item_) variable = generator_.PrivateWord();
    }
  }

  void Prologue(Code& code) override {
    const auto address = [&](size_t offset) {
      const Id low = Parameter(code, offset);
      return code.Pair(low, Parameter(code, offset + sizeof(uint32_t)));
    };
    code.Store(counters_address_, address(offsetof(StreamParameters, counters_address)));
    if (options_.Stores())
      code.Store(stream_address_, address(offsetof(StreamParameters, stream_address)));
    if (options_.route == Route::kNone) return;
    code.Store(capacity_, Parameter(code, offsetof(StreamParameters, capacity)));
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

  /// One reservation for them all: the atomic is what llvmpipe is slowest to compile.
  void BeginBatch(Code& code, std::span<const RecordMarker> batch) override {
    if (options_.route == Route::kLayer && options_.shared_lanes > 1) return;
    uint32_t cost = 0;
    for (const RecordMarker& record : batch) cost += UnsharedCost(Size(record), options_.route);
    batch_ = {Reserve(code, batch[0], code.Constant(cost), batch.size()), 0, cost};
  }

  void Record(Code& code, const RecordMarker& record) override {
    std::vector<Id> words{code.Constant(kRecordTag | record.site)};
    if (options_.work_items) {
      for (const Id variable : work_item_) words.push_back(code.Load(variable));
    }
    words.insert(words.end(), record.fixed.begin(), record.fixed.end());
    const uint32_t size = Size(record);
    if (options_.route == Route::kLayer && MayShare(record) && PackedLanes(size, options_) > 1) {
      code.Call(SendPacked(size), words);
      return;
    }

    Id start = 0;
    if (batch_.used < batch_.cost) {
      start = code.Plus(batch_.start, batch_.used);
      batch_.used += UnsharedCost(size, options_.route);
    } else {
      start = Reserve(code, record, Cost(code, size, record.text_words), 1);
    }
    if (record.status != 0) {
      const Id lost = code.Bool(Op::OpINotEqual, {code.Load(lost_words_), code.Constant(0)});
      code.Store(record.status, code.Select(lost, code.Constant(~0U), code.Load(record.status)));
    }

    // The header goes last, so that a record cut short by a crash or a timeout is not read.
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
    const Id zero = code.Constant(0);
    const auto add_flag = [&](Id condition, uint32_t flag) {
      if (flags_ == 0) flags_ = generator_.PrivateWord();
      code.Store(flags_,
                 code.Add(code.Load(flags_), code.Select(condition, code.Constant(flag), zero)));
    };
    if (options_.probe != LoopProbe::kNone) {
      add_flag(LoopLimitHit(code), StreamCounters::kLoopLimitHit);
    }
    if (options_.route != Route::kNone) {
      const Id lost = code.Load(lost_words_);
      code.If(code.Bool(Op::OpINotEqual, {lost, zero}), [&] {
        // Each invocation moves the cursor past the end at most once, and takes that back here, so
        // the cursor cannot wrap however much is lost.
        Atomic(code, Op::OpAtomicUMin, offsetof(StreamCounters, cursor), code.Load(capacity_));
        Atomic(code, Op::OpAtomicIAdd, offsetof(StreamCounters, lost_calls),
               code.Load(lost_calls_));
        const Id old = Atomic(code, Op::OpAtomicIAdd, offsetof(StreamCounters, lost_words), lost);
        add_flag(code.Bool(Op::OpULessThan, {code.Add(old, lost), old}),
                 StreamCounters::kLostCountsWrapped);
      });
    }
    if (flags_ == 0) return;
    const Id flags = code.Load(flags_);
    code.If(code.Bool(Op::OpINotEqual, {flags, zero}),
            [&] { Atomic(code, Op::OpAtomicOr, offsetof(StreamCounters, flags), flags); });
  }

 private:
  /// Room that BeginBatch reserved.
  struct Batch {
    Id start = 0;
    uint32_t used = 0;
    uint32_t cost = 0;
  };

  uint32_t Size(const RecordMarker& record) const {
    return 1 + (options_.work_items ? work_item_.size() : 0) + record.fixed.size();
  }

  bool IsFiltered(const RecordMarker& record) const {
    return options_.filter && record.site != kFaultSite;
  }

  /// Lanes that share do not each learn their own outcome, and must all need the same room.
  bool MayShare(const RecordMarker& record) const {
    return options_.shared_lanes > 1 && !IsFiltered(record) && record.status == 0 &&
           record.text_words == 0 && options_.probe != LoopProbe::kAtEveryRecord;
  }

  // Parameters and counters.

  void DeclareParameters() {
    const Id type = module_.NewId();
    static_assert(sizeof(StreamParameters) % kVectorBytes == 0);
    spirv::Words members(1 + sizeof(StreamParameters) / kVectorBytes,
                         module_.Type(Op::OpTypeVector, {module_.UintType(), 4}));
    members[0] = type;
    spirv::Append(module_[Section::kGlobals], Op::OpTypeStruct, members);
    module_.Decorate(type, spv::Decoration::Block);
    for (uint32_t i = 0; i + 1 < members.size(); ++i) {
      spirv::Append(module_[Section::kDecorations], Op::OpMemberDecorate,
                    {type, i, Word(spv::Decoration::Offset), i * kVectorBytes});
    }
    parameters_ = generator_.Variable(StorageClass::Uniform, type);
    module_.Decorate(parameters_, spv::Decoration::DescriptorSet, {options_.descriptor_set});
    module_.Decorate(parameters_, spv::Decoration::Binding, {0});
  }

  void UseDeviceAddresses() {
    module_.Capability(spv::Capability::PhysicalStorageBufferAddresses);
    if (module_.version() < kDeviceAddressVersion) {
      module_.Extension("SPV_KHR_physical_storage_buffer");
    }
    module_[Section::kMemoryModel].at(1) = Word(spv::AddressingModel::PhysicalStorageBuffer64);
    for (Id* address : {&stream_address_, &counters_address_}) {
      *address = generator_.Variable(StorageClass::Private, module_.UintType(64));
    }
  }

  Id Parameter(Code& code, size_t offset) {
    const Id pointer = module_.PointerType(StorageClass::Uniform, module_.UintType());
    return code.Load(code.Value(Op::OpAccessChain, pointer,
                                {parameters_, code.Constant(offset / kVectorBytes),
                                 code.Constant(offset % kVectorBytes / sizeof(uint32_t))}));
  }

  /// A pointer to an integer of `bits` bits, `offset` bytes after a device address.
  Id Pointer(Code& code, Id address, size_t offset, uint32_t bits) {
    const Id wide = module_.UintType(64);
    if (offset != 0)
      address = code.Value(Op::OpIAdd, wide, {address, module_.Constant(wide, 64, offset)});
    const Id type =
        module_.PointerType(StorageClass::PhysicalStorageBuffer, module_.UintType(bits));
    return code.Value(Op::OpConvertUToPtr, type, {address});
  }

  Id Atomic(Code& code, Op op, size_t counter, Id value) {
    // Device scope would need a further feature under the Vulkan memory model.
    const bool vulkan_model =
        module_[Section::kMemoryModel].at(2) == Word(spv::MemoryModel::Vulkan);
    const Id scope =
        code.Constant(Word(vulkan_model ? spv::Scope::QueueFamily : spv::Scope::Device));
    const Id counters = code.Value(Op::OpLoad, module_.UintType(64), {counters_address_});
    return code.Uint(op, {Pointer(code, counters, counter, 32), scope, code.Constant(0), value});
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

  /// Returns the position of room for `calls` calls like `record`.
  Id Reserve(Code& code, const RecordMarker& record, Id cost, uint32_t calls) {
    const bool together = options_.route == Route::kBuffer && MayShare(record);
    const bool filtered = IsFiltered(record);
    Id& function = reserve_[{together, filtered}];
    if (function == 0) {
      function = generator_.Function(2, [&](Code& body, std::span<const Id> given) {
        together ? ClaimTogether(body, given[0], given[1])
                 : ClaimIfWanted(body, given[0], given[1], filtered);
      });
    }
    code.Call(function, {cost, code.Constant(calls)});
    return code.Load(position_);
  }

  void ClaimIfWanted(Code& code, Id cost, Id calls, bool filtered) {
    Id wanted = 0;
    if (filtered) wanted = code.Bool(Op::OpINotEqual, {code.Load(selected_), code.Constant(0)});
    if (options_.probe == LoopProbe::kAtEveryRecord) {
      const Id sound = code.Bool(Op::OpLogicalNot, {LoopLimitHit(code)});
      wanted = wanted != 0 ? code.Bool(Op::OpLogicalAnd, {wanted, sound}) : sound;
    }
    if (wanted == 0) return Claim(code, cost, calls);
    code.Store(position_, code.Constant(kNowhere));
    code.If(wanted, [&] { Claim(code, cost, calls); });
  }

  Id Subgroup(Code& code) { return code.Constant(Word(spv::Scope::Subgroup)); }

  /// Like Claim, but with one atomic for the subgroup: on a CPU the cores fight over the cursor.
  void ClaimTogether(Code& code, Id cost, Id calls) {
    const Id lanes = code.ActiveLanes();
    const auto count = [&](spv::GroupOperation operation) {
      return code.Uint(Op::OpGroupNonUniformBallotBitCount,
                       {Subgroup(code), Word(operation), lanes});
    };
    const Id total = count(spv::GroupOperation::Reduce);
    const Id rank = count(spv::GroupOperation::ExclusiveScan);
    const Id total_cost = code.Uint(Op::OpIMul, {cost, total});
    const Id total_calls = code.Uint(Op::OpIMul, {calls, total});
    code.If(code.Bool(Op::OpIEqual, {rank, code.Constant(0)}),
            [&] { Claim(code, total_cost, total_calls); });
    const Id start =
        code.Uint(Op::OpGroupNonUniformBroadcastFirst, {Subgroup(code), code.Load(position_)});
    code.Store(position_, code.Add(start, code.Uint(Op::OpIMul, {cost, rank})));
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
      if (options_.Stores()) StoreAll(code, position, paired ? pairs : words, paired ? 64 : 32);
      if (options_.route == Route::kLayer) send();
    });
    if (options_.route != Route::kBoth) return;
    const Id limit = Parameter(code, offsetof(StreamParameters, layer_words));
    code.If(code.Bool(Op::OpULessThanEqual, {code.Plus(position, size), limit}), send);
  }

  /// Stores last to first. Volatile keeps that order, and lets the host read a hung kernel's words.
  void StoreAll(Code& code, Id position, std::span<const Id> values, uint32_t bits) {
    const Id wide = module_.UintType(64);
    const Id bytes = code.Uint(Op::OpIMul, {position, code.Constant(sizeof(uint32_t))});
    const Id base = code.Value(Op::OpIAdd, wide,
                               {code.Value(Op::OpLoad, wide, {stream_address_}),
                                code.Value(Op::OpUConvert, wide, {bytes})});
    const uint32_t access = Word(spv::MemoryAccessMask::Volatile | spv::MemoryAccessMask::Aligned);
    for (size_t i = values.size(); i-- > 0;) {
      code.Effect(Op::OpStore,
                  {Pointer(code, base, i * bits / 8, bits), values[i], access, bits / 8});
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
    if (function == 0) {
      function = generator_.Function(
          size, [&](Code& code, std::span<const Id> words) { SendPackedBody(code, words); });
    }
    return function;
  }

  void SendPackedBody(Code& code, std::span<const Id> words) {
    module_.Capability(spv::Capability::GroupNonUniformShuffle);
    const auto size = static_cast<uint32_t>(words.size());
    const uint32_t lanes = PackedLanes(size, options_);
    const auto masked = [&](Id value, uint32_t mask) {
      return code.Uint(Op::OpBitwiseAnd, {value, code.Constant(mask)});
    };
    const Id zero = code.Constant(0);
    const Id lane = generator_.LoadBuiltIn(code, spv::BuiltIn::SubgroupLocalInvocationId, 1);
    const Id nearby = code.Uint(
        Op::OpVectorExtractDynamic,
        {code.ActiveLanes(), code.Uint(Op::OpShiftRightLogical, {lane, code.Constant(5)})});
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
    end_text_ = generator_.Function(0, [&](Code& code, std::span<const Id>) {
      const Id complete = code.Bool(Op::OpIEqual, {code.Load(position_), code.Load(text_end_)});
      Put(code, code.Select(complete, code.Load(header_position_), code.Constant(kNowhere)),
          std::array{code.Load(header_)}, false);
    });
    return end_text_;
  }

  Generator& generator_;
  spirv::Editor& module_;
  const StreamOptions& options_;

  Id parameters_ = 0;
  Batch batch_;

  // Private variables.
  Id stream_address_ = 0;
  Id counters_address_ = 0;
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
  Id flags_ = 0;

  // Functions, each made when first needed.
  std::map<std::pair<bool, bool>, Id> reserve_;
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

}  // namespace clprintf2vk::transport

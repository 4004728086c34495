#include "translator/shader/shared_memory_races.h"

#include <algorithm>
#include <optional>

#include "clprintf2vk/fail.h"
#include "clprintf2vk/faults.h"
#include "clprintf2vk/pointer.h"
#include "translator/spirv/device_addresses.h"
#include "translator/spirv/features.h"
#include "translator/spirv/marker.h"

namespace clprintf2vk {
namespace {

using spirv::Code;
using spirv::CodeValue;
using spirv::Id;
using spirv::Word;
using spv::Op;

struct Bits {
  uint32_t shift;
  uint32_t width;

  constexpr uint32_t last() const { return (1U << width) - 1; }
  constexpr uint64_t mask() const { return uint64_t{last()} << shift; }
  CodeValue Of(CodeValue stamp) const { return (stamp >> shift).Resize(32) & last(); }
  CodeValue Place(CodeValue value) const { return value.Resize(64) << shift; }
};

constexpr Bits kPlace{0, 13};
constexpr Bits kItem{13, 11};
constexpr Bits kTurn{24, 12};
constexpr Bits kTeam{36, 9};
constexpr Bits kEpoch{45, 18};
constexpr uint64_t kMirror = kItem.mask() | kTeam.mask();

/// A cell has the values of writes, and then two stamps for each kind.
constexpr uint32_t kPartBytes = 16;
constexpr uint32_t kSecondWord = 8;

CodeValue Get(Code& code, Id variable) { return {&code, code.Load(variable)}; }

CodeValue Xor(CodeValue value, CodeValue other) { return value.Apply(Op::OpBitwiseXor, other); }

CodeValue Atomic(Op op, CodeValue address, uint32_t bits, std::optional<CodeValue> operand = {}) {
  Code& code = *address.code;
  const Id type =
      code.module().PointerType(spv::StorageClass::PhysicalStorageBuffer, code.Type(bits));
  spirv::Words operands{code.Value(Op::OpConvertUToPtr, type, {address.id}),
                        code.Constant(Word(spv::Scope::Workgroup)), code.Constant(0)};
  if (operand) operands.push_back(operand->id);
  return {&code, code.Value(op, code.Type(bits), operands), bits};
}

/// The same address, once `result` is there.
CodeValue After(CodeValue address, CodeValue result) {
  return address + (result >> (result.bits - 1)).Resize(64);
}

bool AreRivals(uint32_t one, uint32_t other) {
  using enum SharedMemoryRaces::Kind;
  return one == kWrite || other == kWrite ||
         std::minmax({one, other}) == std::pair<uint32_t, uint32_t>(kRead, kAtomicWrite);
}

}  // namespace

SharedMemoryRaces::SharedMemoryRaces(spirv::Generator& generator, Kernel& kernel,
                                     const ShaderFaults& faults, const Needs& needs)
    : generator_(generator),
      faults_(faults),
      needs_(needs),
      shadow_{generator.PrivateWord(), generator.PrivateWord()},
      group_(generator.PrivateWord()),
      team_(generator.PrivateWord()),
      item_(generator.PrivateWord()),
      epoch_(generator.PrivateWord(1)),
      turn_(generator.PrivateWord()) {
  kernel.shadow = Shadow{.group_bytes = needs.bytes / needs.granule * CellBytes()};
  using enum spv::Capability;
  std::vector capabilities{PhysicalStorageBufferAddresses, Int64Atomics};
  if (needs.has_subgroup_meetings)
    capabilities.insert(capabilities.end(), {GroupNonUniform, GroupNonUniformArithmetic});
  for (const spv::Capability capability : capabilities) generator.module().Capability(capability);
  spirv::UseDeviceAddresses(generator.module());
  spirv::GrantCapabilities(capabilities, kernel.features);
}

uint32_t SharedMemoryRaces::CellBytes() const {
  return kPartBytes * (1 + (needs_.has_atomics ? kKinds : kAtomicRead));
}

void SharedMemoryRaces::AtEntry(Code& code) {
  spirv::AppendShadowMarker(code.module(), code.words(), shadow_);
  const Id group = generator_.LoadBuiltIn(code, spv::BuiltIn::WorkgroupId, 3);
  const Id groups = generator_.LoadBuiltIn(code, spv::BuiltIn::NumWorkgroups, 3);
  CodeValue index = code.Extract(group, 2);
  for (const uint32_t dimension : {1U, 0U}) {
    index = index * code.Extract(groups, dimension);
    index = index + code.Extract(group, dimension);
  }
  code.Store(group_, index.id);
  code.Store(item_, generator_.LoadBuiltIn(code, spv::BuiltIn::LocalInvocationIndex, 1));
  if (needs_.has_subgroup_meetings)
    code.Store(team_, generator_.LoadBuiltIn(code, spv::BuiltIn::SubgroupId, 1));
}

void SharedMemoryRaces::PassBarrier(Code& code) const {
  code.Store(epoch_, (Get(code, epoch_) + 1).Min(kEpoch.last()).id);
  code.Store(turn_, code.Constant(0));
}

void SharedMemoryRaces::PassSubgroupMeeting(Code& code) const {
  const CodeValue highest{&code, code.Uint(Op::OpGroupNonUniformUMax,
                                           {code.Constant(Word(spv::Scope::Subgroup)),
                                            Word(spv::GroupOperation::Reduce), code.Load(turn_)})};
  code.Store(turn_, (highest + 1).Min(kTurn.last()).id);
}

void SharedMemoryRaces::Acquire(Code& code) const {
  code.Store(turn_, code.Constant(kTurn.last()));
}

void SharedMemoryRaces::Check(Code& code, const Access& access) {
  if (access.place > kPlace.last()) {
    Fail(ErrorCode::kLimitExceeded, "--check takes a shader of at most {} accesses", kPlace.last());
  }
  const uint64_t pointer = ObjectPointer(kLocalTag, access.variable + 1);
  const std::array arguments{code.Constant(access.place), code.Constant(pointer >> 32),
                             access.variable_start, access.offset, access.value};
  Id& visitor = visitors_[access.kind];
  if (visitor == 0) {
    visitor = generator_.Function(arguments.size(), [&](Code& body, std::span<const Id> given) {
      Visit(body, access.kind, given);
    });
  }
  code.Call(visitor, arguments);
}

void SharedMemoryRaces::Visit(Code& code, Kind kind, std::span<const Id> given) const {
  const CodeValue place{&code, given[0]};
  const CodeValue pointer{&code, given[1]};
  const CodeValue offset{&code, given[3]};
  const CodeValue byte = offset + CodeValue{&code, given[2]};
  const CodeValue epoch = Get(code, epoch_);
  const CodeValue turn = Get(code, turn_);
  const CodeValue low = Get(code, shadow_[0]);
  const CodeValue shadow = code.Join(low, Get(code, shadow_[1]));
  // There is no shadow under a stock layer.
  CodeValue is_checked = shadow.IsNonZero();
  for (const CodeValue holds :
       {offset < needs_.bytes, byte < needs_.bytes, epoch < kEpoch.last(), turn < kTurn.last()})
    is_checked = is_checked & holds;
  code.If(is_checked.id, [&] {
    const CodeValue group = Get(code, group_);
    CodeValue stamp = place.Resize(64);
    for (const CodeValue part : {kItem.Place(Get(code, item_)), kTurn.Place(turn),
                                 kTeam.Place(Get(code, team_)), kEpoch.Place(epoch)})
      stamp = stamp | part;
    CodeValue index = group.Resize(64) * (needs_.bytes / needs_.granule);
    index = index + (byte / needs_.granule).Resize(64);
    const CodeValue other = FindRival(shadow + index * CellBytes(), kind, stamp, {&code, given[4]});
    CodeValue second_item = group.Resize(64) << kSecondGroupShift;
    second_item = second_item + (kItem.Of(other) + 1).Resize(64);
    const ShaderFaults::Fault fault{place,
                                    {offset, pointer},
                                    kPlace.Of(other) + 1,
                                    {second_item.Resize(32), (second_item >> 32).Resize(32)}};
    faults_.ReportIf(code, other.IsNonZero(), fault);
  });
}

CodeValue SharedMemoryRaces::FindRival(CodeValue cell, Kind kind, CodeValue stamp,
                                       CodeValue value) const {
  Code& code = *cell.code;
  const auto mirror = [](CodeValue bits) { return Xor(bits, bits.Like(kMirror)); };
  const CodeValue own = cell + kPartBytes * (1 + kind);
  const CodeValue highest = Atomic(Op::OpAtomicUMax, own, 64, stamp);
  const CodeValue mirrored = mirror(stamp);
  cell = After(cell, highest | Atomic(Op::OpAtomicUMax, own + kSecondWord, 64, mirrored));

  const CodeValue epoch_start = kEpoch.Of(stamp) << kTurn.width;
  const CodeValue clock = epoch_start | kTurn.Of(stamp);
  CodeValue changed_at;
  if (kind == kWrite) {
    const CodeValue before = Atomic(Op::OpAtomicExchange, cell, 64, code.Join(clock, value));
    const CodeValue is_same = (before >> 32).Resize(32).Equals(value);
    const CodeValue change = is_same.Select(0, before.Resize(32));
    const CodeValue earlier = Atomic(Op::OpAtomicUMax, cell + kSecondWord, 32, change);
    changed_at = (earlier < change).Select(change, earlier);
    cell = After(cell, changed_at);
  }
  CodeValue found = code.Number(0, 64);
  for (uint32_t rival = 0; rival < (needs_.has_atomics ? kKinds : kAtomicRead); ++rival) {
    if (!AreRivals(kind, rival)) continue;
    for (const uint32_t word : {0U, kSecondWord}) {
      CodeValue other = Atomic(Op::OpAtomicLoad, cell + (kPartBytes * (1 + rival) + word), 64);
      if (word != 0) other = mirror(other);
      const CodeValue difference = Xor(stamp, other);
      CodeValue by_team = (difference & kTeam.mask()).IsNonZero();
      CodeValue by_item = (difference & kItem.mask()).IsNonZero();
      by_item = by_item & (difference & kTurn.mask()).Equals(0);
      if (kind == kWrite && rival == kWrite) {
        by_team = by_team & (changed_at >= epoch_start);
        by_item = by_item & (changed_at >= clock);
      }
      const CodeValue is_same_epoch = (difference & kEpoch.mask()).Equals(0);
      found = (is_same_epoch & (by_team | by_item)).Select(other, found);
    }
  }
  return found;
}

}  // namespace clprintf2vk

#include "translator/checks/releases.h"

#include <cstddef>

#include "clprintf2vk/pointer.h"
#include "translator/checks/orderings.h"
#include "translator/checks/race_slots.h"
#include "translator/checks/shadow.h"
#include "translator/passes/lower_orderings.h"

namespace clprintf2vk::checks {
namespace {

using ir::Builder;
using ir::Inst;
using ir::Op;
using ir::Space;
using ir::Value;
using Atomic = spv::Op;

/// The table has a word for each channel: the channels that whoever acquires it acquires too.
constexpr uint32_t kChannels = kReleaseTableBytes / sizeof(uint64_t);

/// A group has one, and so has each work-item. A team uses that of the item with its own number.
struct Record {
  uint64_t released;  ///< Channels.
  uint64_t acquired;  ///< By any member of the group. Its meetings hand them on.
  uint32_t clock;     ///< At the latest release: the group's epoch, or the item's count of them.
  uint32_t team_clocks[2];  ///< For global and for local memory.
};
static_assert(sizeof(Record) == kReleaseRecordBytes);

uint32_t TeamClock(Space space) {
  return offsetof(Record, team_clocks) + (space == Space::kLocal ? sizeof(uint32_t) : 0);
}

Value Table(Builder& b) {
  return ReadShadowTable(b, b.U64(offsetof(ShadowHeader, releases_address)));
}

Value GroupRecord(Builder& b, Value group) {
  Value index = b.Mul(group, b.Add(FullGroupItems(b), 1));
  return b.PtrAdd(Table(b), b.Add(b.Mul(b.Resize(index, 64), sizeof(Record)), kReleaseTableBytes));
}

Value MemberRecord(Builder& b, Value group_record, Value member) {
  return b.PtrAdd(group_record, b.Resize(b.Mul(b.Add(member, 1), sizeof(Record)), 64));
}

/// Neighbouring words differ, and so do the first words of neighbouring objects.
Value ChannelOf(Builder& b, const Inst* atomic) {
  constexpr uint32_t kObjectStride = 23;
  Value pointer = atomic->operands[0];
  Value object = b.Resize(b.LShr(pointer, kObjectShift), 32);
  return b.And(b.Add(b.LShr(b.Resize(pointer, 32), 2), b.Mul(object, kObjectStride)),
               kChannels - 1);
}

Value WordOf(Builder& b, Value channel) {
  return b.PtrAdd(Table(b), b.Resize(b.Mul(channel, sizeof(uint64_t)), 64));
}

void Fence(Builder& b) {
  b.Emit(Op::kFence, 0,
         {b.U32(static_cast<uint32_t>(spv::MemorySemanticsMask::AcquireRelease)),
          b.U32(static_cast<uint32_t>(spv::Scope::Device))});
}

bool IsOwnFence(const Inst* inst, FenceRole role) {
  return inst->op == Op::kFence && static_cast<FenceRole>(inst->immediate) == role;
}

bool SpansGroups(Value scope) {
  return !scope->is(static_cast<uint32_t>(spv::Scope::Workgroup)) &&
         !scope->is(static_cast<uint32_t>(spv::Scope::Subgroup));
}

/// The values, by id, that may decide a branch of this work-item or of another in its group.
std::vector<bool> FindDeciding(const ir::Function& function) {
  const bool has_meetings = function.Contains(Op::kBarrier) || function.Contains(Op::kWarp);
  ir::Values work;
  function.ForEachInst([&](const Inst* inst) {
    if (inst->op == Op::kCondBranch || inst->op == Op::kSwitch) work.push_back(inst->operands[0]);
    if (inst->op == Op::kStore && (has_meetings || inst->space != Space::kGlobal))
      work.push_back(inst->operands[1]);
  });
  std::vector<bool> is_deciding(function.inst_count());
  while (!work.empty()) {
    const Inst* value = work.back();
    work.pop_back();
    if (is_deciding[value->id]) continue;
    is_deciding[value->id] = true;
    if (!ir::IsAccess(value->op))
      work.insert(work.end(), value->operands.begin(), value->operands.end());
  }
  return is_deciding;
}

void Acquire(Builder& b, Value channels) {
  b.WriteSlot(kAcquiredSlot, b.Or(b.ReadSlot(kAcquiredSlot, 64), channels));
}

}  // namespace

Releases::Releases(const ir::Function& function) {
  const std::vector<bool> is_deciding = FindDeciding(function);
  std::vector<bool> is_used(function.inst_count());
  bool has_fence = false;
  function.ForEachInst([&](const Inst* inst) {
    for (Value operand : inst->operands) is_used[operand->id] = true;
    has_fence |= IsOwnFence(inst, FenceRole::kAlone);
    if (inst->op == Op::kFence && !IsOwnFence(inst, FenceRole::kOfBarrier))
      spans_groups_ |= SpansGroups(inst->operands[1]);
  });
  // OpenCL 1.2's mem_fence says that it is for the group, and programs use it between groups.
  spans_groups_ |= has_fence;
  for (const ir::Block* block : function.blocks) {
    const auto& insts = block->insts;
    for (size_t i = 0; i < insts.size(); ++i) {
      const Inst* atomic = insts[i];
      if (atomic->op != Op::kAtomic || atomic->is_unchecked) continue;
      // OpenCL 1.2 and CUDA pair a fence with relaxed atomics, and often have none where they read.
      if (MayWrite(atomic) &&
          (has_fence || (i != 0 && IsOwnFence(insts[i - 1], FenceRole::kReleases))))
        releasing_.insert(atomic);
      // An update whose value is not used would order accesses only by luck, and so would a counter
      // that only hands out places.
      const bool is_counter = static_cast<Atomic>(atomic->immediate) == Atomic::OpAtomicIAdd;
      const bool is_heeded = is_counter ? is_deciding[atomic->id] : is_used[atomic->id];
      if ((is_heeded || !MayWrite(atomic)) &&
          (has_fence || IsOwnFence(insts[i + 1], FenceRole::kAcquires)))
        acquiring_.insert(atomic);
    }
  }
}

void Releases::Before(Builder& b, const Stamps& stamps, const Inst* inst) const {
  if (IsOwnFence(inst, FenceRole::kAlone) || IsOwnFence(inst, FenceRole::kReleases))
    stamps.PassRelease(b);
  if (!IsRelease(inst)) return;
  Value channel = ChannelOf(b, inst);
  Value bit = b.Shl(b.U64(1), b.Resize(channel, 64));
  UpdateShadow(b, Atomic::OpAtomicOr, WordOf(b, channel), b.Or(b.ReadSlot(kAcquiredSlot, 64), bit));

  Value group = GroupRecord(b, stamps.Own(b, Stamps::kGroup));
  const auto note = [&](Value record, Stamps::Field clock) {
    UpdateShadow(b, Atomic::OpAtomicOr, b.PtrAdd(record, offsetof(Record, released)), bit);
    UpdateShadow(b, Atomic::OpAtomicUMax, b.PtrAdd(record, offsetof(Record, clock)),
                 stamps.Own(b, clock));
  };
  note(group, Stamps::kEpoch);
  note(MemberRecord(b, group, stamps.Own(b, Stamps::kItem)), Stamps::kRelease);
  if (Value team = stamps.Own(b, Stamps::kTeam); !team->is_constant()) {
    for (const Space space : {Space::kGlobal, Space::kLocal}) {
      UpdateShadow(b, Atomic::OpAtomicUMax,
                   b.PtrAdd(MemberRecord(b, group, team), TeamClock(space)),
                   stamps.Clock(b, stamps.Now(b, space, 0)));
    }
  }
  Fence(b);
}

void Releases::After(Builder& b, const Stamps& stamps, const Inst* inst) const {
  const bool acquires = acquiring_.contains(inst);
  if (!acquires && !IsGroupBarrier(inst) && !IsTeamMeeting(inst)) return;
  Value of_group =
      b.PtrAdd(GroupRecord(b, stamps.Own(b, Stamps::kGroup)), offsetof(Record, acquired));
  if (!acquires) return Acquire(b, LoadShadow(b, of_group, 64));
  Fence(b);
  Value channels = LoadShadow(b, WordOf(b, ChannelOf(b, inst)), 64);
  UpdateShadow(b, Atomic::OpAtomicOr, of_group, channels);
  Fence(b);
  Acquire(b, channels);
}

Value Releases::IsAcquired(Builder& b, const Stamps& stamps, Space space, Value stamp) const {
  const auto get = [&](Stamps::Field field) { return stamps.Get(b, stamp, field); };
  const auto is_heard = [&](Value record) {
    Value released = LoadShadow(b, b.PtrAdd(record, offsetof(Record, released)), 64);
    return b.Ne(b.And(released, b.ReadSlot(kAcquiredSlot, 64)), 0);
  };
  const auto is_before = [&](Value record, Stamps::Field clock) {
    Value latest = LoadShadow(b, b.PtrAdd(record, offsetof(Record, clock)), 32);
    return b.Or(b.ULt(get(clock), latest), stamps.IsLast(b, latest, clock));
  };
  Value group = GroupRecord(b, get(Stamps::kGroup));
  Value item = MemberRecord(b, group, get(Stamps::kItem));
  Value by_item = is_before(item, Stamps::kRelease);
  by_item = b.And(by_item, is_heard(item));

  Value by_others = space == Space::kGlobal ? is_before(group, Stamps::kEpoch) : b.Bool(false);
  if (Value team = get(Stamps::kTeam); !team->is_constant()) {
    Value latest = LoadShadow(b, b.PtrAdd(MemberRecord(b, group, team), TeamClock(space)), 32);
    by_others = b.Or(by_others, b.ULt(stamps.Clock(b, stamp), latest));
    by_others = b.Or(by_others, stamps.IsLast(b, get(Stamps::kTurn), Stamps::kTurn));
  }
  Value is_acquired = by_others->is(0) ? by_item : b.Or(by_item, b.And(by_others, is_heard(group)));
  return spans_groups_
             ? is_acquired
             : b.And(is_acquired, b.Eq(get(Stamps::kGroup), stamps.Own(b, Stamps::kGroup)));
}

}  // namespace clprintf2vk::checks

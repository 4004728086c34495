#include "translator/checks/check_races.h"

#include <cstddef>

#include "clprintf2vk/faults.h"
#include "clprintf2vk/pointer.h"
#include "translator/checks/cells.h"
#include "translator/checks/check_images.h"
#include "translator/checks/orderings.h"
#include "translator/checks/paired_fault.h"
#include "translator/checks/places.h"
#include "translator/checks/race_slots.h"
#include "translator/checks/shadow.h"
#include "translator/ir/launch.h"
#include "translator/passes/image_position.h"

namespace clprintf2vk::checks {
namespace {

using ir::Builder;
using ir::Inst;
using ir::Op;
using ir::Space;
using ir::Value;
using ir::Variable;

/// The place of an access in its object, and of that object's shadow.
struct Target {
  Value is_inside = nullptr;
  Value cells = nullptr;
  Value offset = nullptr;
  Value reported = nullptr;  ///< The pointer as the host knows it.
};

/// An odd multiplier, so that a change in one word always changes the result.
Value Digest(Builder& b, std::span<const Value> words) {
  Value digest = b.U32(0);
  for (Value word : words)
    digest = b.Add(b.Mul(b.Xor(digest, b.LShr(digest, 15)), 0x9E3779B1), word);
  return digest;
}

/// Stands for the `granule` bytes from `at` on.
Value PartOf(Builder& b, Value stored, uint32_t at, Value granule) {
  Value rest = b.LShr(b.Resize(stored, 64), 8 * at);
  Value unused_bits = b.Sub(b.U32(32), b.Mul(b.Min(false, granule, b.U32(4)), 8));
  Value low = b.Shl(b.Resize(rest, 32), unused_bits);
  return Digest(b, std::array{b.Select(b.Eq(granule, 8), b.Extract(rest, 32, 32), b.U32(0)), low});
}

class RaceChecker {
 public:
  RaceChecker(ir::Function& function, Kernel& kernel, const Objects& objects)
      : function_(function),
        kernel_(kernel),
        objects_(objects),
        shared_(FindSharedAccesses(function, objects, kernel)),
        releases_(function) {}

  void Run(Stopping& stopping) {
    if (shared_.accesses.empty()) return;
    const auto first_place = static_cast<uint32_t>(kernel_.checked_places.size());
    Places places(kernel_);
    function_.ForEachInst([&](const Inst* inst) {
      has_teams_ |= IsTeamMeeting(inst);
      if (shared_.accesses.contains(inst))
        places_[inst] = places.Number(PlaceOf(inst)) - first_place;
    });
    ShadowOf(kernel_).tracks_releases = releases_.has_any();
    ir::EmitAtEntry(function_, [&](Builder& b) {
      const auto count = static_cast<uint32_t>(kernel_.checked_places.size()) - first_place;
      stamps_.emplace(b, Stamps::Needs{count, has_teams_, releases_.has_any()});
      PlaceLocalCells(b);
      LookUpArguments(b);
    });
    ir::Rewrite(function_, [&](Builder& b, Inst* inst) { return Instrument(b, inst); });
    stopping.AtTheEnd(
        [stamps = *stamps_, first_place](Builder& b) { Report(b, stamps, first_place); });
  }

 private:
  CheckedPlace PlaceOf(const Inst* access) const {
    using Kind = CheckedPlace::Kind;
    CheckedPlace place{.kind = access->op == Op::kAtomic ? Kind::kAtomic
                               : MayWrite(access)        ? Kind::kWrite
                                                         : Kind::kRead,
                       .location = function_.module.locations[access->location],
                       .size = access->access_bits / 8U};
    if (ir::IsImageAccess(access->op)) place.image = ir::ImageParameterOf(access);
    return place;
  }

  void PlaceLocalCells(Builder& b) {
    for (const auto& [group, layout] : shared_.local) {
      const uint32_t factor = layout.bytes() / layout.granule;
      for (Variable* variable : objects_.points_to().Members(group)) {
        // All local arguments together are at least as large as this one.
        local_cells_[variable] =
            ReserveForGroup(b, kernel_, ir::AlignUp(variable->size, layout.granule) * factor,
                            variable->parameter ? factor : 0);
      }
    }
  }

  /// Simplify then takes these for the lookups at each access, which so leave their loops.
  void LookUpArguments(Builder& b) {
    function_.ForEachInst([&](const Inst* inst) {
      const auto shared = shared_.accesses.find(inst);
      if (shared == shared_.accesses.end() || shared->second.global_rivals.none() ||
          !ir::IsAccess(inst->op))
        return;
      if (Value base = objects_.BaseOf(inst->operands[0]); ArgumentOffsetOf(base))
        RowOfObject(b, base->operands[1]);
    });
  }

  Value Instrument(Builder& b, Inst* inst) {
    const bool is_meeting = IsGroupBarrier(inst) || IsTeamMeeting(inst);
    if (const auto shared = shared_.accesses.find(inst); shared != shared_.accesses.end()) {
      const SharedAccess& access = shared->second;
      if (ir::IsImageAccess(inst->op)) {
        CheckTexel(b, inst, access);
      } else {
        if (access.global_rivals.any())
          CheckBytes(b, inst, access, Space::kGlobal, InGlobal(b, inst));
        if (access.local_rivals.any())
          CheckBytes(b, inst, access, Space::kLocal, InLocal(b, inst, access));
      }
    }
    if (!is_meeting && inst->op != Op::kAtomic && inst->op != Op::kFence) return inst;
    if (releases_.has_any()) releases_.Before(b, *stamps_, inst);
    if (is_meeting) stamps_->Pass(b, inst);
    if (!releases_.has_any()) return inst;
    b.Append(inst);
    releases_.After(b, *stamps_, inst);
    return nullptr;
  }

  std::pair<Value, Value> ReadRow(Builder& b, Value index) const {
    Value row = b.Resize(b.Add(b.Mul(index, sizeof(ShadowRow)), sizeof(ShadowHeader)), 64);
    Value cells = ReadShadowTable(b, b.Add(row, offsetof(ShadowRow, address)));
    return {cells, ReadShadowTable(b, b.Add(row, offsetof(ShadowRow, size)))};
  }

  /// The cells and the size of the object that a pointer with this upper word names.
  std::pair<Value, Value> RowOfObject(Builder& b, Value upper_word) const {
    Value object = b.LShr(upper_word, kObjectShift - 32);
    Value count = b.Resize(ReadShadowTable(b, b.U64(offsetof(ShadowHeader, object_rows))), 32);
    const size_t image_rows =
        kernel_.shadow->written_images.empty() ? 0 : kernel_.parameters.size();
    return ReadRow(b, b.Add(b.Select(b.ULt(object, count), object, b.U32(0)), image_rows));
  }

  static Value Fits(Builder& b, Value offset, const Inst* access, Value size) {
    return b.ULt(offset, b.Max(true, b.Sub(size, access->access_bits / 8 - 1), b.U64(0)));
  }

  Target InGlobal(Builder& b, const Inst* access) const {
    Value pointer = access->operands[0];
    Value base = objects_.BaseOf(pointer);
    Value upper_word = ArgumentOffsetOf(base) ? base->operands[1] : b.Extract(base, 32, 32);
    const auto [cells, size] = RowOfObject(b, upper_word);
    Value start = b.Concat(
        b.U32(0), b.Or(b.And(upper_word, ~ir::Mask(kObjectShift - 32)), kOffsetBias >> 32));
    Value offset = b.Sub(pointer, start);
    return {Fits(b, offset, access, size), cells, offset, Detached(b, pointer)};
  }

  Target InLocal(Builder& b, const Inst* access, const SharedAccess& shared) const {
    Value pointer = access->operands[0];
    Value base = objects_.BaseOf(pointer);
    Target target;
    for (Variable* variable : base->op == Op::kAddress
                                  ? std::vector{base->variable}
                                  : objects_.points_to().Members(shared.local_class)) {
      Value offset = Detached(b, b.Sub(pointer, b.Address(variable)));
      const Target here{Fits(b, offset, access, SizeOf(b, variable)), local_cells_.at(variable),
                        offset, b.Add(offset, objects_.HostPointerTo(variable))};
      const auto choose = [&](Value Target::* member) {
        return target.*member != nullptr ? b.Select(here.is_inside, here.*member, target.*member)
                                         : here.*member;
      };
      target = {choose(&Target::is_inside), choose(&Target::cells), choose(&Target::offset),
                choose(&Target::reported)};
    }
    return target;
  }

  /// The same bits, which no analysis takes for a pointer to a variable.
  static Value Detached(Builder& b, Value bits) {
    return b.PtrAdd(b.Resize(ir::OpaqueZero(b), 64), bits);
  }

  Value StampOf(Builder& b, const Inst* access, Space space) const {
    // A release covers its own atomic.
    const bool is_release = releases_.has_any() && releases_.IsRelease(access);
    return b.Or(stamps_->Now(b, space, is_release ? 1 : 0), uint64_t{places_.at(access)});
  }

  void CheckBytes(Builder& b, const Inst* access, const SharedAccess& shared, Space space,
                  const Target& target) const {
    const bool is_local = space == Space::kLocal;
    const CellLayout& layout = is_local ? shared_.local.at(shared.local_class) : shared_.global;
    const AccessKinds rivals = is_local ? shared.local_rivals : shared.global_rivals;
    // These are constants to the driver, if not to us.
    Value granule = b.U32(layout.granule);
    Value present = b.U32(rivals.to_ulong());
    if (!is_local && shared.parameter && !kernel_.shadow->buffer_uses.empty()) {
      Value uses =
          function_.Leaf(Op::kSpecConstant, 32, kernel_.parameters[*shared.parameter].spec_id);
      granule = b.And(uses, b.Negate(uses));
      present = b.And(present, b.LShr(uses, kUsedKindsShift));
    }
    const auto visit_if = [&](Value is_needed, uint32_t at) {
      if (is_needed->is(0)) return;
      b.If(is_needed, [&] {
        Value index =
            b.LShr(b.Add(target.offset, at), b.Resize(b.Emit(Op::kFindMsb, 32, {granule}), 64));
        const CellVisit visit{
            b.PtrAdd(target.cells, b.Mul(index, layout.bytes())),
            layout,
            space,
            shared.kind,
            rivals,
            present,
            StampOf(b, access, space),
            shared.kind == kPlainWrite ? PartOf(b, access->operands[1], at, granule) : nullptr};
        Remember(b, access, target.reported, VisitCell(b, *stamps_, releases_, visit));
      });
    };
    b.If(b.And(b.Ne(present, 0), target.is_inside), [&] {
      const uint32_t size = access->access_bits / 8;
      for (uint32_t at = 0; at < size; at += layout.granule)
        visit_if(b.Eq(b.And(b.Sub(granule, 1), at), 0), at);
      // A read may end in one more granule than its size needs.
      if (!MayWrite(access) && access->align < size)
        visit_if(b.ULt(b.U32(access->align), granule), size - 1);
    });
  }

  /// A read through a sampler counts for the nearest texel.
  void CheckTexel(Builder& b, const Inst* access, const SharedAccess& shared) const {
    const size_t parameter = ir::ImageParameterOf(access);
    const images::Argument image(b, kernel_, access);
    const images::Position position(b, image, access);
    Value is_inside = position.IsAddressed();
    Value texel = b.U64(0);
    for (uint32_t i = image.type().coordinates(); i-- > 0;) {
      const images::Position::Tap tap = position.Nearest(i);
      is_inside = b.And(is_inside, b.Not(tap.is_border));
      texel = b.Mul(texel, b.Resize(image.Extent(i), 64));
      texel = b.Add(texel, b.Resize(tap.index, 64));
    }
    const std::pair row = ReadRow(b, b.U32(parameter));
    b.If(b.And(is_inside, b.ULt(texel, row.second)), [&] {
      Value value = shared.kind == kPlainWrite ? Digest(b, ir::TexelOf(access)) : nullptr;
      Value cell = b.PtrAdd(row.first, b.Mul(texel, shared_.global.bytes()));
      Value found = VisitCell(
          b, *stamps_, releases_,
          {cell, shared_.global, Space::kGlobal, shared.kind, shared.global_rivals,
           b.U32(shared.global_rivals.to_ulong()), StampOf(b, access, Space::kGlobal), value});
      Remember(b, access, PackCoordinates(b, position, image.type().coordinates()), found);
    });
  }

  void Remember(Builder& b, const Inst* access, Value detail, Value found) const {
    Value has_none = b.Eq(b.ReadSlot(kRaceStampSlot, 64), 0);
    const auto keep = [&](uint32_t slot, Value value) {
      b.WriteSlot(slot, b.Select(has_none, value, b.ReadSlot(slot, value->bits)));
    };
    keep(kRacePlaceSlot, b.U32(places_.at(access)));
    keep(kRacePointerSlot, detail);
    keep(kRaceStampSlot, found);
  }

  static void Report(Builder& b, const Stamps& stamps, uint32_t first_place) {
    Value other = b.ReadSlot(kRaceStampSlot, 64);
    b.If(b.Ne(other, 0), [&] {
      const auto get = [&](Stamps::Field field) { return stamps.Get(b, other, field); };
      EmitFaultAt(b, {.place = b.Add(b.ReadSlot(kRacePlaceSlot, 32), first_place),
                      .detail = b.ReadSlot(kRacePointerSlot, 64),
                      .second_place = b.Add(get(Stamps::kPlace), first_place),
                      .second_group = get(Stamps::kGroup),
                      .second_item = get(Stamps::kItem)});
    });
  }

  ir::Function& function_;
  Kernel& kernel_;
  const Objects& objects_;
  const SharedAccesses shared_;
  const Releases releases_;
  bool has_teams_ = false;
  std::optional<Stamps> stamps_;
  std::unordered_map<const Inst*, uint32_t> places_;
  std::unordered_map<const Variable*, Value> local_cells_;
};

}  // namespace

void CheckRaces(ir::Function& function, Kernel& kernel, const Objects& objects,
                Stopping& stopping) {
  RaceChecker(function, kernel, objects).Run(stopping);
}

}  // namespace clprintf2vk::checks

#include "translator/checks/cells.h"

#include "translator/checks/shadow.h"

namespace clprintf2vk::checks {
namespace {

using ir::Builder;
using ir::Value;
using Atomic = spv::Op;

constexpr uint32_t kSecondWord = sizeof(uint64_t);

/// Stores of one value are no race. Among writes that nothing orders, two from different
/// work-items differ as soon as any two do, so it is enough to know when the value last changed.
/// Returns the latest clock of a write whose value another has replaced, or zero.
Value LatestChange(Builder& b, Value values, Value clock, Value value) {
  Value before = UpdateShadow(b, Atomic::OpAtomicExchange, values, b.Concat(clock, value));
  Value change =
      b.Select(b.Eq(b.Extract(before, 32, 32), value), b.U32(0), b.Extract(before, 0, 32));
  return b.Max(false, change,
               UpdateShadow(b, Atomic::OpAtomicUMax, b.PtrAdd(values, kSecondWord), change));
}

/// The same address, once `result` is there. That keeps atomics in order without a fence.
Value After(Builder& b, Value address, Value result) {
  return b.PtrAdd(address, b.Resize(b.LShr(result, result->bits - 1), 64));
}

}  // namespace

Value VisitCell(Builder& b, const Stamps& stamps, const Releases& releases,
                const CellVisit& visit) {
  const CellLayout& layout = visit.layout;
  Value own = b.PtrAdd(visit.address, layout.OffsetOf(visit.kind));
  Value highest = UpdateShadow(b, Atomic::OpAtomicUMax, own, visit.stamp);
  Value lowest = UpdateShadow(b, Atomic::OpAtomicUMax, b.PtrAdd(own, kSecondWord),
                              stamps.Mirror(b, visit.stamp));
  Value cell = After(b, visit.address, b.Or(highest, lowest));

  Value changed_at = nullptr;
  if (visit.kind == kPlainWrite) {
    changed_at = LatestChange(b, b.PtrAdd(cell, layout.OffsetOf(kAccessKinds)),
                              stamps.Clock(b, visit.stamp), visit.value);
    cell = After(b, cell, changed_at);
  }
  const auto races_with = [&](Value other, uint32_t kind) {
    auto [by_group, by_team, by_item] = stamps.Compare(b, visit.space, visit.stamp, other);
    if (kind == kPlainWrite && changed_at != nullptr) {
      by_group = b.And(by_group, b.Ne(changed_at, 0));
      by_team = b.And(by_team, b.ULe(stamps.EpochStart(b, visit.stamp), changed_at));
      by_item = b.And(by_item, b.ULe(stamps.Clock(b, visit.stamp), changed_at));
    }
    return b.Or(by_group, b.Or(by_team, by_item));
  };

  Value found = b.U64(0);
  const auto search = [&](uint32_t kind) {
    Value latest = found;
    for (const uint32_t word : {0U, kSecondWord}) {
      Value kept = LoadShadow(b, b.PtrAdd(cell, layout.OffsetOf(kind) + word), 64);
      Value other = word == 0 ? kept : stamps.Mirror(b, kept);
      Value races = b.And(races_with(other, kind), b.Ne(kept, 0));
      if (releases.has_any()) {
        races = b.IfElse(
            races, [&] { return b.Not(releases.IsAcquired(b, stamps, visit.space, other)); },
            [&] { return b.Bool(false); });
      }
      latest = b.Select(races, other, latest);
    }
    return latest;
  };
  for (uint32_t kind = 0; kind < kAccessKinds; ++kind) {
    if (!visit.rivals[kind]) continue;
    found = b.IfElse(
        b.Ne(b.And(visit.present, 1U << kind), 0), [&] { return search(kind); },
        [&] { return found; });
  }
  return found;
}

}  // namespace clprintf2vk::checks

#include "translator/checks/check_bounds.h"

#include <map>
#include <tuple>
#include <utility>

#include "translator/checks/check_alignment.h"
#include "translator/checks/runs.h"
#include "translator/checks/value_ranges.h"
#include "translator/ir/split_offset.h"

namespace clprintf2vk::checks {
namespace {

using ir::Builder;
using ir::Inst;
using ir::Op;
using ir::Space;
using ir::SplitOffset;
using ir::Value;

uint32_t SizeOf(const Inst* access) { return access->access_bits / 8; }

/// Whether `next` is the next element of a vector, or the like. One test serves them all, and the
/// host works out which element was the first bad one.
bool Continues(const ir::Values& run, const Inst* next) {
  const Inst* last = run.back();
  const auto [pointer, offset] = SplitOffset(last->operands[0]);
  const auto form = [](const Inst* access) {
    return std::tuple(access->op, access->access_bits, access->space, access->is_volatile,
                      access->location);
  };
  return next->op != Op::kAtomic && form(next) == form(last) &&
         SplitOffset(next->operands[0]) == std::pair(pointer, offset + SizeOf(last)) &&
         (run.size() + 1) * SizeOf(last) <= Objects::kStandInBytes;
}

class BoundsChecker {
 public:
  BoundsChecker(ir::Function& function, Kernel& kernel, Objects& objects, Stopping& stopping)
      : function_(function),
        kernel_(kernel),
        objects_(objects),
        stopping_(stopping),
        ranges_(function),
        alignment_(function, kernel, objects, stopping) {
    function.ForEachInst([&](const Inst* inst) { others_wait_ |= IsMeetingPoint(inst); });
  }

  void Run() {
    // Invariant loads are pure, and so not among these: only our own code makes them.
    const std::vector<ir::Values> runs = FindRuns(
        function_, [](const Inst* inst) { return ir::IsAccess(inst->op) && !inst->is_unchecked; },
        Continues);
    std::vector<Objects::Span> spans;
    spans.reserve(runs.size());
    for (const ir::Values& run : runs) {
      spans.push_back({run[0], static_cast<uint32_t>(run.size()) * SizeOf(run[0])});
    }
    objects_.Prepare(spans);
    // A load is replaced where it stands. Stores wait for the last of their run, and its value.
    plans_.resize(runs.size());
    std::vector<Plan*> plan_of(function_.inst_count());
    for (size_t i = 0; i < runs.size(); ++i) {
      plans_[i] = {.run = runs[i], .span = spans[i], .is_proven = IsProven(spans[i])};
      for (const Inst* access : runs[i]) plan_of[access->id] = &plans_[i];
    }
    LocateAll(plan_of);
    ir::Rewrite(function_, [&](Builder& b, Inst* inst) {
      Plan* plan = inst->id < plan_of.size() ? plan_of[inst->id] : nullptr;
      return plan != nullptr ? Guard(b, inst, *plan) : inst;
    });
  }

 private:
  struct Plan {
    ir::Values run;
    Objects::Span span;
    bool is_proven = false;
    Value condition = nullptr;  ///< Under which the accesses are made.
  };

  bool IsProven(const Objects::Span& span) const {
    Value pointer = span.access->operands[0];
    Value base = objects_.BaseOf(pointer);
    if (base->op != Op::kAddress || base->variable->size < span.size) return false;
    return ranges_.OfOffset(pointer, base).high <= base->variable->size - span.size;
  }

  /// Emits every test. This replaces no value, so what the analyses know of pointers stays true.
  void LocateAll(const std::vector<Plan*>& plan_of) {
    ir::Rewrite(function_, [&](Builder& b, Inst* inst) {
      Plan* plan = plan_of[inst->id];
      if (plan != nullptr && inst == plan->run[0]) Test(b, *plan);
      return inst;
    });
  }

  /// Also points the run's accesses at what the device knows their memory as.
  void Test(Builder& b, Plan& plan) {
    const Inst* first = plan.run[0];
    Objects::Location location = objects_.Locate(b, plan.span);
    const bool writes = first->operands.size() > 1;
    const bool is_static = objects_.BaseOf(first->operands[0])->op == Op::kAddress &&
                           objects_.BaseOf(first->operands[0])->variable->space == location.space;
    if (plan.is_proven && is_static) location.is_inside = b.Bool(true);
    if (!location.is_inside->is(1))
      stopping_.Require(b, location.is_inside, Number(first, writes), first->operands[0]);
    if (function_.module.tracks_unset)
      location.is_inside = b.And(location.is_inside, alignment_.Require(b, plan.run));

    plan.condition = location.is_inside;
    const bool is_harmless = first->op == Op::kLoad || location.space == Space::kPrivate;
    if (is_harmless && location.stand_in != nullptr) {
      location.address = b.Select(location.is_inside, location.address, location.stand_in);
      plan.condition = b.Bool(true);
    }
    // A stopped work-item leaves the results alone, but still writes what others may wait for.
    if (first->op == Op::kStore && !first->is_volatile && !others_wait_ &&
        location.space == Space::kGlobal) {
      plan.condition = b.And(plan.condition, Stopping::IsRunning(b));
    }
    if (location.address == first->operands[0]) return;
    for (size_t i = 0; i < plan.run.size(); ++i) {
      plan.run[i]->operands[0] = b.PtrAdd(location.address, i * SizeOf(first));
      if (location.space != Space::kGeneric) plan.run[i]->space = location.space;
    }
  }

  static Value Guard(Builder& b, Inst* access, const Plan& plan) {
    if (plan.condition->is(1)) return access;
    if (access->op != Op::kStore) return EmitIf(b, plan.condition, access);
    if (access != plan.run.back()) return nullptr;
    b.If(plan.condition, [&] {
      for (Inst* store : plan.run) b.Append(store);
    });
    return nullptr;
  }

  uint32_t Number(const Inst* access, bool writes) {
    std::vector<CheckedAccess>& accesses = kernel_.checked_accesses;
    const auto [entry, is_new] =
        numbers_.try_emplace({writes, SizeOf(access), access->location}, accesses.size());
    if (is_new)
      accesses.push_back({writes, SizeOf(access), function_.module.locations[access->location]});
    return entry->second;
  }

  ir::Function& function_;
  Kernel& kernel_;
  Objects& objects_;
  Stopping& stopping_;
  ValueRanges ranges_;
  AlignmentChecker alignment_;
  bool others_wait_ = false;
  std::vector<Plan> plans_;
  std::map<std::tuple<bool, uint32_t, uint32_t>, uint32_t> numbers_;
};

}  // namespace

void CheckBounds(ir::Function& function, Kernel& kernel, Objects& objects, Stopping& stopping) {
  BoundsChecker(function, kernel, objects, stopping).Run();
}

}  // namespace clprintf2vk::checks

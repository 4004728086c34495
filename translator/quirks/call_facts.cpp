#include "translator/quirks/call_facts.h"

#include <algorithm>

#include "translator/ir/builder.h"
#include "translator/ir/fold.h"
#include "translator/ir/image_access.h"

namespace clprintf2vk {
namespace {

using ir::Inst;
using ir::Op;
using ir::Value;
using ir::Values;

constexpr uint64_t kSmallestSharedBody = 200;
/// What a read or write of an image counts for. LowerImages makes far more of it.
constexpr uint64_t kImageAccessSize = 100;

/// Later passes must know a format and an assertion's text.
bool NeedsConstants(const Inst* inst) {
  return inst->op == Op::kPrintf || (inst->op == Op::kUnreachable && !inst->operands.empty());
}

Footprint Reaching(uint64_t bytes, bool writes) {
  return {.is_known = bytes <= kMostCopiedBytes,
          .is_written = writes,
          .begin = 0,
          .end = bytes,
          .unit = ir::AlignAt(8, bytes)};
}

}  // namespace

bool Synchronizes(const Inst* inst) {
  return inst->op == Op::kBarrier || inst->op == Op::kFence || inst->op == Op::kSubgroup ||
         inst->op == Op::kCollective || inst->op == Op::kWarp || inst->op == Op::kAtomic ||
         inst->is_volatile;
}

bool IsFixedOffset(const Inst* inst) {
  return inst->op == Op::kPtrAdd && ir::IsLeaf(inst->operands[0]->op) &&
         inst->operands[1]->is_constant();
}

std::pair<Value, uint64_t> BaseAndOffset(Value pointer) {
  if (!IsFixedOffset(pointer)) return {pointer, 0};
  return {pointer->operands[0], pointer->operands[1]->immediate};
}

void Footprint::Add(const Footprint& other, uint64_t offset) {
  // An offset with high bits is negative, or far outside any variable.
  is_known &= other.is_known && offset >> 32 == 0;
  if (other.is_empty()) return;
  is_written |= other.is_written;
  begin = std::min(begin, offset + other.begin);
  end = std::max(end, offset + other.end);
  unit = std::min(unit, ir::AlignAt(other.unit, offset));
}

void ForEachPointerUse(const ir::Function& function,
                       const std::function<void(const Inst*, size_t, Value)>& visit) {
  // A phi may come before its operand, so the roots are found first.
  Values roots(function.inst_count());
  const auto root_of = [&](Value value) {
    return value->op == Op::kParameter || value->op == Op::kAddress ? value : roots[value->id];
  };
  function.ForEachInst([&](const Inst* inst) {
    if (inst->op == Op::kPtrAdd) roots[inst->id] = root_of(inst->operands[0]);
  });
  function.ForEachInst([&](const Inst* inst) {
    for (size_t k = 0; k < inst->operands.size(); ++k) {
      if (Value root = root_of(inst->operands[k])) visit(inst, k, root);
    }
  });
}

Footprints CallFacts::FindFootprints(const ir::Function& function) {
  const auto use = [&](const Inst* inst, size_t k) -> Footprint {
    if (IsFixedOffset(inst) || inst->op == Op::kDeclare) return {};
    if ((inst->op == Op::kLoad || inst->op == Op::kStore) && k == 0)
      return Reaching(inst->access_bits / 8, inst->op == Op::kStore);
    if (inst->op == Op::kCopy && k < 2 && inst->operands[2]->is_constant())
      return Reaching(inst->operands[2]->immediate, k == 0);
    if (inst->op == Op::kCall) return FootprintOf(*inst->callee, k);
    return {.is_known = false};
  };
  const auto lets_escape = [&](const Inst* inst, size_t k) {
    if (inst->op == Op::kCall) return FootprintOf(*inst->callee, k).escapes;
    if (inst->op == Op::kCopy) return k >= 2;
    return k != 0 ||
           !(inst->op == Op::kPtrAdd || inst->op == Op::kDeclare || ir::IsAccess(inst->op));
  };
  Footprints footprints;
  ForEachPointerUse(function, [&](const Inst* inst, size_t k, Value root) {
    Footprint& footprint = footprints[root];
    footprint.escapes |= lets_escape(inst, k);
    const auto [base, offset] = BaseAndOffset(inst->operands[k]);
    if (base == root) footprint.Add(use(inst, k), offset);
  });
  return footprints;
}

Footprint CallFacts::FootprintOf(const ir::Function& callee, size_t parameter) {
  const Footprints& footprints = FactsOf(callee).footprints;
  const auto found = footprints.find(callee.parameters[parameter]);
  return found != footprints.end() ? found->second : Footprint{};
}

void CallFacts::NoteReach(const Inst* inst, Facts& facts) {
  const auto reach = [&](Value pointer, ir::Space space) {
    if (space == ir::Space::kGlobal || space == ir::Space::kLocal) return;
    const Inst* root = ir::RootOf(pointer);
    if (root->op == Op::kParameter) {
      facts.private_pointers.insert(root);
    } else if (root->op != Op::kAddress || root->variable->outlives_call) {
      facts.is_confined = false;
    }
  };
  if (ir::IsAccess(inst->op) || inst->op == Op::kCopy) reach(inst->operands[0], inst->space);
  if (inst->op == Op::kCopy) reach(inst->operands[1], static_cast<ir::Space>(inst->immediate));
  if (inst->op != Op::kCall || inst->is_pure()) return;
  facts.is_confined &= IsConfined(*inst->callee);
  for (size_t k = 0; k < inst->operands.size(); ++k) {
    if (MayReachPrivate(*inst->callee, k)) reach(inst->operands[k], ir::Space::kGeneric);
  }
}

CallFacts::Facts CallFacts::Measure(const ir::Function& function) {
  Facts facts;
  function.ForEachInst([&](const Inst* inst) {
    facts.size += ir::IsImageAccess(inst->op) ? kImageAccessSize : 1;
    if (ir::IsImageAccess(inst->op)) facts.texel_kinds.insert(ir::ImageAccess::Of(inst).texels);
    if (ir::IsAccess(inst->op) && BaseAndOffset(inst->operands[0]).first->op == Op::kParameter)
      ++facts.fixed_accesses;
    facts.is_tied_to_call |= Synchronizes(inst) || NeedsConstants(inst);
    NoteReach(inst, facts);
    if (inst->op != Op::kCall) return;
    const Facts& callee = FactsOf(*inst->callee);
    facts.size += callee.size;
    facts.texel_kinds.insert(callee.texel_kinds.begin(), callee.texel_kinds.end());
    if (MayShare(*inst->callee)) facts.height = std::max(facts.height, callee.height + 1);
  });
  return facts;
}

const CallFacts::Facts& CallFacts::FactsOf(const ir::Function& callee) {
  if (const auto known = facts_.find(&callee); known != facts_.end()) return known->second;
  Facts facts = Measure(callee);
  facts.footprints = FindFootprints(callee);
  return facts_[&callee] = std::move(facts);
}

bool CallFacts::PrefersCopies(const ir::Function& callee) {
  const Facts& facts = FactsOf(callee);
  uint64_t bytes = 0;
  for (const auto& [base, footprint] : facts.footprints) {
    if (base->op == Op::kParameter && !footprint.is_empty())
      bytes += footprint.end - footprint.begin;
  }
  // Four accesses for each word, where the copies need two.
  return facts.is_confined && facts.fixed_accesses > bytes;
}

bool CallFacts::MayShare(const ir::Function& callee) {
  if (callee.stays_call || callee.has_one_caller) return false;
  const Facts& facts = FactsOf(callee);
  return facts.size >= kSmallestSharedBody && !facts.is_tied_to_call;
}

}  // namespace clprintf2vk

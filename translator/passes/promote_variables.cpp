#include "translator/passes/promote_variables.h"

#include <algorithm>
#include <utility>

#include "translator/ir/fold.h"
#include "translator/ir/ssa.h"
#include "translator/ir/unset.h"

namespace clprintf2vk {
namespace {

using ir::Inst;
using ir::Op;
using ir::Value;

struct Candidate {
  bool is_promotable = true;
  std::vector<uint64_t> cuts;  ///< Slice i lies between cuts i and i + 1.
  std::optional<uint32_t> first_slot;
};

using Candidates = std::unordered_map<const ir::Variable*, Candidate>;

enum class Copies { kKeepInMemory, kWillBeUnrolled };

Candidates FindCandidates(const ir::Function& function, bool is_whole_kernel, Copies copies) {
  Candidates candidates;
  function.ForEachInst([&](const Inst* inst) {
    for (size_t i = 0; i < inst->operands.size(); ++i) {
      const std::optional<ir::StaticAddress> address = ir::AsStaticAddress(inst->operands[i]);
      if (!address || address->variable->space != ir::Space::kPrivate) continue;
      Candidate& candidate = candidates[address->variable];
      if (inst->op == Op::kDeclare) continue;
      const uint64_t size = inst->access_bits / 8;
      if (address->variable->outlives_call && !is_whole_kernel) {
        candidate.is_promotable = false;
      } else if (i == 0 && (inst->op == Op::kLoad || inst->op == Op::kStore) &&
                 address->Holds(size) &&
                 !ir::MustReportAlignment(function.module, *inst, *address)) {
        candidate.cuts.insert(candidate.cuts.end(), {address->offset, address->offset + size});
      } else if (inst->op == Op::kCopy && copies == Copies::kWillBeUnrolled) {
        const Inst* length = inst->operands[2];
        candidate.is_promotable &= length->is_constant() && address->Holds(length->immediate);
        candidate.cuts.push_back(address->offset);
      } else if (inst->op != Op::kPtrAdd || inst->operands[0]->op != Op::kAddress ||
                 !inst->operands[1]->is_constant()) {
        candidate.is_promotable = false;
      }
    }
  });
  std::erase_if(candidates, [](const auto& entry) {
    return !entry.second.is_promotable || entry.second.cuts.empty();
  });
  for (auto& [variable, candidate] : candidates) {
    std::vector<uint64_t>& cuts = candidate.cuts;
    std::ranges::sort(cuts);
    cuts.erase(std::unique(cuts.begin(), cuts.end()), cuts.end());
  }
  return candidates;
}

void UnsetSlices(ir::Builder& b, const ir::Variable& variable, std::span<const uint64_t> cuts,
                 uint32_t first_slot) {
  for (size_t i = 0; i + 1 < cuts.size(); ++i) {
    // A wider one lies between accesses, and nothing reads it.
    const uint64_t size = cuts[i + 1] - cuts[i];
    if (size > sizeof(uint64_t)) continue;
    b.WriteSlot(
        first_slot + i,
        ir::Unset(b, 8 * size, {&variable, static_cast<uint32_t>(cuts[i]), variable.has_vectors}));
  }
}

}  // namespace

std::unordered_set<const ir::Variable*> PromotableButForCopies(const ir::Function& function) {
  std::unordered_set<const ir::Variable*> variables;
  for (const auto& entry : FindCandidates(function, false, Copies::kWillBeUnrolled))
    variables.insert(entry.first);
  return variables;
}

bool PromoteVariables(ir::Function& function, bool is_whole_kernel) {
  Candidates candidates = FindCandidates(function, is_whole_kernel, Copies::kKeepInMemory);
  if (candidates.empty()) return false;

  // Rewriting folds addresses that were not constant above, so decide on the accesses first.
  std::vector<std::optional<ir::StaticAddress>> addresses(function.inst_count());
  function.ForEachInst([&](const Inst* inst) {
    if (inst->op != Op::kLoad && inst->op != Op::kStore && inst->op != Op::kDeclare) return;
    const std::optional<ir::StaticAddress> address = ir::AsStaticAddress(inst->operands[0]);
    if (address && candidates.contains(address->variable)) addresses[inst->id] = address;
  });

  uint32_t slot_count = 0;
  ir::Rewrite(function, [&](ir::Builder& b, Inst* inst) -> Value {
    const std::optional<ir::StaticAddress>& address = addresses[inst->id];
    if (!address) return inst;
    auto& [is_promotable, cuts, first_slot] = candidates.at(address->variable);
    if (!first_slot) first_slot = std::exchange(slot_count, slot_count + cuts.size());
    if (inst->op == Op::kDeclare) {
      UnsetSlices(b, *address->variable, cuts, *first_slot);
      return nullptr;
    }
    const uint64_t end = address->offset + inst->access_bits / 8;
    Value loaded = nullptr;
    for (size_t i = std::ranges::lower_bound(cuts, address->offset) - cuts.begin(); cuts[i] < end;
         ++i) {
      const auto bits = static_cast<unsigned>(8 * (cuts[i + 1] - cuts[i]));
      if (inst->op == Op::kLoad) {
        loaded = b.Concat(loaded, b.ReadSlot(*first_slot + i, bits));
      } else {
        b.WriteSlot(*first_slot + i,
                    b.Extract(inst->operands[1], 8 * (cuts[i] - address->offset), bits));
      }
    }
    return loaded;
  });
  ir::BuildSsa(function);
  return true;
}

}  // namespace clprintf2vk

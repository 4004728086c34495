#include "translator/quirks/promote_arrays.h"

#include <optional>
#include <unordered_map>
#include <utility>

#include "translator/ir/builder.h"
#include "translator/ir/ssa.h"

namespace clprintf2vk {
namespace {

using ir::Inst;
using ir::Op;
using ir::Value;

/// Bounds what an access at a run-time index costs while the kernel runs.
constexpr uint64_t kMostElements = 64;

struct Array {
  int64_t saving = 0;
  bool must_stay = false;
  std::optional<uint32_t> first_slot;
};

uint64_t Length(const ir::Variable* array) { return array->size / array->element_size; }

bool ReachesPrivateArray(const Inst* inst) {
  return ir::IsAccess(inst->op) && inst->variable != nullptr &&
         inst->variable->space == ir::Space::kPrivate;
}

int64_t Saving(const Inst* access) {
  if (access->operands[0]->is_constant()) return kFixedAccessCost;
  const auto length = static_cast<int64_t>(Length(access->variable));
  return kIndexedAccessCost - (access->op == Op::kStore ? 2 * length : length);
}

std::unordered_map<const ir::Variable*, Array> FindArrays(const ir::Function& function) {
  std::unordered_map<const ir::Variable*, Array> arrays;
  function.ForEachInst([&](const Inst* inst) {
    if (!ReachesPrivateArray(inst)) return;
    Array& array = arrays[inst->variable];
    array.saving += Saving(inst);
    array.must_stay |= inst->op == Op::kAtomic || Length(inst->variable) > kMostElements;
  });
  std::erase_if(
      arrays, [](const auto& entry) { return entry.second.must_stay || entry.second.saving < 0; });
  return arrays;
}

/// An index past the end reads some element.
Value Load(ir::Builder& b, const Inst* load, uint32_t first_slot) {
  Value index = load->operands[0];
  const uint64_t length = Length(load->variable);
  if (index->is_constant()) return b.ReadSlot(first_slot + index->immediate % length, load->bits);
  ir::Values left;
  for (uint32_t i = 0; i < length; ++i) left.push_back(b.ReadSlot(first_slot + i, load->bits));
  for (uint32_t bit = 1; left.size() > 1; bit *= 2) {
    Value is_set = b.Ne(b.And(index, bit), 0);
    const ir::Values pairs = std::exchange(left, {});
    for (size_t i = 0; i < pairs.size(); i += 2)
      left.push_back(i + 1 < pairs.size() ? b.Select(is_set, pairs[i + 1], pairs[i]) : pairs[i]);
  }
  return left[0];
}

/// An index past the end writes nothing.
void Store(ir::Builder& b, const Inst* store, uint32_t first_slot) {
  Value value = store->operands[1];
  for (uint32_t i = 0; i < Length(store->variable); ++i) {
    Value is_hit = b.Eq(store->operands[0], i);
    if (is_hit->is(0)) continue;
    const uint32_t slot = first_slot + i;
    b.WriteSlot(slot, b.Select(is_hit, value, b.ReadSlot(slot, value->bits)));
  }
}

}  // namespace

bool PromoteArrays(ir::Function& function) {
  auto arrays = FindArrays(function);
  if (arrays.empty()) return false;
  uint32_t slot_count = 0;
  ir::Rewrite(function, [&](ir::Builder& b, Inst* inst) -> Value {
    if (!ReachesPrivateArray(inst) || !arrays.contains(inst->variable)) return inst;
    std::optional<uint32_t>& first_slot = arrays.at(inst->variable).first_slot;
    if (!first_slot) first_slot = std::exchange(slot_count, slot_count + Length(inst->variable));
    if (inst->op == Op::kLoad) return Load(b, inst, *first_slot);
    Store(b, inst, *first_slot);
    return nullptr;
  });
  ir::BuildSsa(function);
  return true;
}

}  // namespace clprintf2vk

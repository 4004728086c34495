#include "translator/passes/join_accesses.h"

#include <algorithm>
#include <tuple>

#include "translator/ir/builder.h"
#include "translator/passes/remove_dead_code.h"

namespace clprintf2vk {
namespace {

using ir::Inst;
using ir::Op;
using ir::Value;

constexpr int64_t kMaxVectorBytes = 16;

struct Component {
  Inst* access;
  Value base;
  int64_t offset;

  int64_t end() const {
    return static_cast<int64_t>(static_cast<uint64_t>(offset) + access->access_bits / 8);
  }
};

using Vector = std::vector<Component>;

bool IsJoinable(const Inst* inst) {
  return (inst->op == Op::kLoad || inst->op == Op::kStore) && inst->variable == nullptr &&
         !inst->is_volatile && inst->access_bits >= 32;
}

Component ComponentOf(Inst* access) {
  Value pointer = access->operands[0];
  if (pointer->op != Op::kPtrAdd || !pointer->operands[1]->is_constant())
    return {access, pointer, 0};
  return {access, pointer->operands[0], static_cast<int64_t>(pointer->operands[1]->immediate)};
}

/// Stores may trade places only if they cannot overlap, so a run of them has one base and ascends.
bool Continues(const std::vector<Component>& run, const Component& component) {
  const Component& last = run.back();
  if (component.access->op != last.access->op) return false;
  return component.access->op == Op::kLoad ||
         (component.base == last.base && component.offset >= last.end());
}

bool MayStartPair(const Component& component) {
  return component.access->access_bits == 32 && component.access->align >= 8;
}

bool Extends(const Vector& vector, const Component& component) {
  const Component& last = vector.back();
  const int64_t size = component.access->access_bits / 8;
  return component.base == last.base && component.offset == last.end() &&
         component.access->access_bits == last.access->access_bits &&
         static_cast<int64_t>(vector.size() + 1) * size <= kMaxVectorBytes &&
         component.access->align < kMaxVectorBytes;
}

/// Cuts a run of accesses, which may be put in any order, into vectors.
void CutRun(std::vector<Component>& run, bool in_pairs, std::vector<Vector>& vectors) {
  std::ranges::sort(run, {}, [](const Component& component) {
    return std::tuple(component.base->id, component.offset, component.access->id);
  });
  for (size_t next = 0; next < run.size();) {
    Vector vector{run[next++]};
    while (next < run.size() && Extends(vector, run[next])) {
      if (in_pairs && (MayStartPair(run[next]) || (MayStartPair(vector[0]) && vector.size() == 2)))
        break;
      vector.push_back(run[next++]);
    }
    if (vector.size() > 1) vectors.push_back(std::move(vector));
  }
  run.clear();
}

std::vector<Vector> FindVectors(const ir::Function& function, bool in_pairs) {
  std::vector<Vector> vectors;
  std::vector<Component> run;
  function.ForEachInst([&](Inst* inst) {
    if (IsJoinable(inst)) {
      const Component component = ComponentOf(inst);
      if (!run.empty() && !Continues(run, component)) CutRun(run, in_pairs, vectors);
      run.push_back(component);
    } else if (ir::IsAccess(inst->op) ? inst->space == ir::Space::kGlobal : inst->has_effect()) {
      CutRun(run, in_pairs, vectors);
    }
  });
  return vectors;
}

Value StoredValue(const Component& component) { return ir::Resolve(component.access->operands[1]); }

void EmitVector(ir::Builder& b, const Vector& vector, Value address) {
  Inst model = *vector.front().access;
  if (model.op == Op::kStore) {
    ir::Values operands{address};
    for (const Component& component : vector) operands.push_back(StoredValue(component));
    b.Emit(model, operands);
    return;
  }
  model.immediate = vector.size();
  model.is_invariant = false;
  Value load = b.Emit(model, {address});
  for (size_t i = 0; i < vector.size(); ++i)
    vector[i].access->replacement = i == 0 ? load : b.Emit(Op::kResult, load->bits, {load}, i);
}

void EmitPair(ir::Builder& b, const Vector& pair, Value address) {
  const ir::Access access = ir::Access::Of(pair[0].access);
  if (pair[0].access->op == Op::kStore)
    return b.Store(address, b.Concat(StoredValue(pair[0]), StoredValue(pair[1])), access);
  Value both = b.Load(address, 64, access);
  pair[0].access->replacement = b.Extract(both, 0, 32);
  pair[1].access->replacement = b.Extract(both, 32, 32);
}

}  // namespace

void JoinAccesses(ir::Function& function, bool in_pairs) {
  const std::vector<Vector> vectors = FindVectors(function, in_pairs);
  if (vectors.empty()) return;
  // A vector is loaded where its first component was, and stored where its last component was.
  std::vector<const Vector*> vector_of(function.inst_count());
  for (const Vector& vector : vectors) {
    for (const Component& component : vector) vector_of[component.access->id] = &vector;
  }
  ir::Rewrite(function, [&](ir::Builder& b, Inst* inst) -> Value {
    const Vector* vector = vector_of[inst->id];
    if (vector == nullptr) return inst;
    if (inst->replacement != nullptr) return inst->replacement;
    if (inst->op == Op::kStore && inst != vector->back().access) return nullptr;
    const Component& first = vector->front();
    Value address = b.PtrAdd(ir::Resolve(first.base), static_cast<uint64_t>(first.offset));
    const auto emit = in_pairs && MayStartPair(first) ? EmitPair : EmitVector;
    emit(b, *vector, address);
    return inst->replacement;
  });
  RemoveDeadCode(function);
}

}  // namespace clprintf2vk

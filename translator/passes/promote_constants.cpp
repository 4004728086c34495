#include "translator/passes/promote_constants.h"

#include <algorithm>

#include "clprintf2vk/pointer.h"
#include "translator/ir/fold.h"
#include "translator/ir/points_to.h"

namespace clprintf2vk {
namespace {

using ir::Inst;
using ir::Op;
using ir::StaticAddress;
using ir::Value;

struct Write {
  uint64_t offset;
  uint64_t size;
  Inst* inst;
};

/// The write that `inst` makes, if its place and its content are both known.
std::optional<Write> AsConstantWrite(Inst* inst, const StaticAddress& target) {
  if (inst->op == Op::kAtomic || inst->op == Op::kDeclare) return std::nullopt;
  const std::optional<StaticAddress> source = ir::AsStaticAddress(inst->operands[1]);
  uint64_t size = inst->access_bits / 8;
  if (inst->op == Op::kCopy) {
    size = inst->operands[2]->immediate;
    if (!inst->operands[2]->is_constant() || !source || !source->variable->is_constant ||
        source->offset != 0 || size != source->variable->size) {
      return std::nullopt;
    }
  } else if (!inst->operands[1]->is_constant() &&
             !(source && source->variable->space == ir::Space::kGlobal)) {
    return std::nullopt;
  }
  return target.Holds(size) ? std::optional(Write{target.offset, size, inst}) : std::nullopt;
}

void Apply(const Write& write, ir::Variable* constant) {
  if (write.inst->op == Op::kStore) {
    ir::WriteInitializer({constant, write.offset}, write.inst->operands[1]);
    return;
  }
  const ir::Variable* source = ir::AsStaticAddress(write.inst->operands[1])->variable;
  if (!source->initializer.empty()) {
    constant->initializer.resize(write.offset);
    constant->initializer.insert(constant->initializer.end(), source->initializer.begin(),
                                 source->initializer.end());
  }
  for (const auto& [offset, relocation] : source->relocations) {
    constant->relocations[write.offset + offset] = relocation;
  }
}

/// Whether it takes the top bits of a pointer or of its high word, as to_private does to learn the
/// pointer's space. That would show that a variable has moved.
bool ReadsTag(const Inst* inst) {
  return inst->op == Op::kLShr && inst->operands[1]->is(kPointerTagShift + inst->bits - 64);
}

/// Sorts the writes, and tells whether no two touch one byte.
bool SortDisjoint(std::vector<Write>& writes) {
  std::ranges::sort(writes, {}, &Write::offset);
  return std::ranges::adjacent_find(writes, [](const Write& a, const Write& b) {
           return a.offset + a.size > b.offset;
         }) == writes.end();
}

}  // namespace

bool PromoteConstants(ir::Function& function) {
  constexpr uint64_t kMaxBytes = 1 << 20;
  const ir::PointsTo points_to(function);
  // By class: it is written at a place that is not known, or asked which space it is in.
  std::vector<bool> must_stay(points_to.class_count());
  // A variable with some other write has no value here.
  std::unordered_map<const ir::Variable*, std::optional<std::vector<Write>>> writes;
  function.ForEachInst([&](Inst* inst) {
    if (ReadsTag(inst)) {
      if (const auto own = points_to.Of(inst->operands[0], ir::Space::kPrivate).own)
        must_stay[*own] = true;
    }
    if (inst->op != Op::kStore && inst->op != Op::kAtomic && inst->op != Op::kCopy &&
        inst->op != Op::kDeclare)
      return;
    const std::optional<StaticAddress> target = ir::AsStaticAddress(inst->operands[0]);
    if (!target) {
      if (const auto own = points_to.Of(inst->operands[0], inst->space).own) must_stay[*own] = true;
      return;
    }
    auto& known = writes.try_emplace(target->variable, std::in_place).first->second;
    const std::optional<Write> write = AsConstantWrite(inst, *target);
    if (!write) known.reset();
    if (known) known->push_back(*write);
  });

  ir::Builder b(function);
  std::vector<bool> is_removed(function.inst_count());
  bool changed = false;
  for (ir::PointsTo::Class group = 0; group < points_to.class_count(); ++group) {
    if (must_stay[group] || points_to.Escapes(group)) continue;
    for (ir::Variable* variable : points_to.Members(group)) {
      auto& known = writes[variable];
      if (variable->space != ir::Space::kPrivate || variable->size > kMaxBytes || !known ||
          !SortDisjoint(*known)) {
        continue;
      }
      ir::Variable* constant = function.module.NewVariable({.name = variable->name,
                                                            .space = ir::Space::kGlobal,
                                                            .size = variable->size,
                                                            .align = variable->align,
                                                            .is_constant = true});
      for (const Write& write : *known) {
        Apply(write, constant);
        is_removed[write.inst->id] = true;
      }
      function.module.Spend(constant->initializer.size() / 64);
      b.Address(variable)->replacement = b.Address(constant);
      changed = true;
    }
  }
  if (changed) {
    ir::Rewrite(function,
                [&](ir::Builder&, Inst* inst) { return is_removed[inst->id] ? nullptr : inst; });
  }
  return changed;
}

}  // namespace clprintf2vk

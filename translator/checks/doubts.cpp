#include "translator/checks/doubts.h"

#include <algorithm>

#include "translator/ir/fold.h"
#include "translator/ir/warp.h"

namespace clprintf2vk::checks {
namespace {

using ir::Inst;
using ir::Op;
using ir::Value;

Doubt AtMostWhole(Doubt doubt) { return std::min(doubt, Doubt::kWhole); }

}  // namespace

uint32_t AlignOf(const Inst* access) {
  const std::optional<ir::StaticAddress> address = ir::AsStaticAddress(access->operands[0]);
  return ir::AlignAt(8, address ? address->offset : access->align);
}

bool MayDivideByZero(const ir::Module& module, const Inst* inst) {
  return module.tracks_unset && ir::IsDivision(inst->op) &&
         (!inst->operands[1]->is_constant() || inst->operands[1]->is(0));
}

Value StoredValue(const Inst* access) {
  const auto atomic = static_cast<spv::Op>(access->immediate);
  const bool replaces = access->op == Op::kAtomic &&
                        (atomic == spv::Op::OpAtomicStore || atomic == spv::Op::OpAtomicExchange);
  return access->op == Op::kStore || replaces ? access->operands[1] : nullptr;
}

Value HandedValue(const Inst* inst) {
  if (inst->op == Op::kWarp) {
    const bool shuffles =
        static_cast<ir::WarpOperation>(inst->immediate) == ir::WarpOperation::kShuffle;
    return shuffles ? inst->operands[1] : nullptr;
  }
  if (inst->op != Op::kSubgroup && inst->op != Op::kCollective) return nullptr;
  const spv::Op op = ir::SubgroupOperation::Unpack(inst->immediate).op;
  const bool hands_on = op == spv::Op::OpGroupNonUniformShuffle ||
                        op == spv::Op::OpGroupNonUniformBroadcastFirst ||
                        op == spv::Op::OpGroupBroadcast;
  return hands_on ? inst->operands[0] : nullptr;
}

Value CombinedValue(const Inst* inst) {
  if (inst->op != Op::kSubgroup && inst->op != Op::kCollective) return nullptr;
  const spv::Op op = ir::SubgroupOperation::Unpack(inst->immediate).op;
  const bool combines =
      op >= spv::Op::OpGroupNonUniformIAdd && op <= spv::Op::OpGroupNonUniformLogicalXor;
  return combines ? inst->operands[0] : nullptr;
}

Doubts::Doubts(const ir::Function& function, const ir::PointsTo& points_to)
    : module_(function.module),
      points_to_(points_to),
      values_(function.inst_count()),
      classes_(points_to.class_count()),
      users_(function.inst_count()) {
  for (Value unset : function.UsedLeaves(Op::kUnset)) values_[unset->id] = Doubt::kWhole;
  function.ForEachInst([&](Inst* inst) { Survey(inst); });
  for (ir::PointsTo::Class group = 0; group < classes_.size(); ++group)
    Raise(group, classes_[group].doubt);
  function.ForEachInst([&](const Inst* inst) { Update(inst); });
  while (!work_.empty()) {
    const Inst* inst = work_.back();
    work_.pop_back();
    Update(inst);
  }
}

std::vector<ir::PointsTo::Class> Doubts::ClassesOf(const Inst* access) const {
  std::vector<ir::PointsTo::Class> classes;
  if (!module_.tracks_unset) return classes;
  const ir::PointsTo::Targets targets = points_to_.Of(access->operands[0], access->space);
  for (const auto& group : {targets.local, targets.own}) {
    if (group) classes.push_back(*group);
  }
  return classes;
}

void Doubts::Survey(Inst* inst) {
  for (Value operand : inst->operands) {
    if (!ir::IsLeaf(operand->op)) users_[operand->id].push_back(inst);
  }
  if (!ir::IsAccess(inst->op) && inst->op != Op::kDeclare) return;
  for (const ir::PointsTo::Class group : ClassesOf(inst)) {
    Memory& memory = classes_[group];
    if (inst->op == Op::kDeclare || points_to_.Members(group)[0]->space == ir::Space::kLocal)
      memory.doubt = Doubt::kWhole;
    if (inst->op == Op::kDeclare) continue;
    const uint32_t size = inst->access_bits / 8;
    if (memory.unit == 0) memory.unit = size;
    memory.is_mixed |= size != memory.unit || AlignOf(inst) % size != 0;
    if (inst->bits != 0) memory.readers.push_back(inst);
  }
}

/// This must allow for all that Taints::Propagate can make.
Doubt Doubts::Compute(const Inst* inst) const {
  if (ir::IsAccess(inst->op)) {
    Doubt doubt = Doubt::kNone;
    for (const ir::PointsTo::Class group : ClassesOf(inst))
      doubt = std::max(doubt, classes_[group].doubt);
    return doubt;
  }
  if (inst->op == Op::kLaneIndex || MayDivideByZero(module_, inst)) return Doubt::kWhole;
  if (Value handed = HandedValue(inst)) {
    if (inst->op == Op::kCollective) return AtMostWhole(Of(handed));
    return inst->op == Op::kWarp && Of(handed) != Doubt::kNone ? Doubt::kBits : Of(handed);
  }
  if (Value combined = CombinedValue(inst)) return AtMostWhole(Of(combined));
  if (!inst->is_pure() && inst->op != Op::kPhi) return Doubt::kNone;

  Doubt most = Doubt::kNone;
  for (Value operand : inst->operands) most = std::max(most, Of(operand));
  if (most == Doubt::kNone || inst->bits == 1) return AtMostWhole(most);
  switch (inst->op) {
    case Op::kAnd:
    case Op::kOr:
    case Op::kShl:
    case Op::kLShr:
    case Op::kAShr:
    case Op::kZExt:
    case Op::kConcat: return Doubt::kBits;
    case Op::kPhi:
    case Op::kSelect:
    case Op::kAdd:
    case Op::kSub:
    case Op::kMul:
    case Op::kXor:
    case Op::kSExt:
    case Op::kExtract:
    case Op::kBitReverse: return most;
    default: return Doubt::kWhole;
  }
}

void Doubts::Update(const Inst* inst) {
  if (Value stored = StoredValue(inst)) {
    for (const ir::PointsTo::Class group : ClassesOf(inst)) Raise(group, Of(stored));
  }
  if (inst->bits == 0) return;
  const Doubt doubt = Compute(inst);
  if (doubt <= values_[inst->id]) return;
  values_[inst->id] = doubt;
  work_.insert(work_.end(), users_[inst->id].begin(), users_[inst->id].end());
}

void Doubts::Raise(ir::PointsTo::Class group, Doubt doubt) {
  Memory& memory = classes_[group];
  if (doubt != Doubt::kNone && memory.is_mixed) doubt = Doubt::kBits;
  if (doubt <= memory.doubt) return;
  memory.doubt = doubt;
  work_.insert(work_.end(), memory.readers.begin(), memory.readers.end());
}

}  // namespace clprintf2vk::checks

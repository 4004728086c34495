#include "translator/checks/check_values.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "clprintf2vk/pointer.h"
#include "translator/checks/origin.h"
#include "translator/checks/recover_lines.h"
#include "translator/checks/taint_cells.h"
#include "translator/ir/cfg.h"
#include "translator/ir/image_access.h"
#include "translator/ir/unset.h"
#include "translator/passes/simplify.h"

namespace clprintf2vk {
namespace {

using checks::Doubt;
using checks::Taint;
using ir::Content;
using ir::Inst;
using ir::Op;
using ir::Value;
using Kind = CheckedPlace::Kind;

bool StoresLanes(const ir::Function& function) {
  bool found = false;
  function.ForEachInst([&](const Inst* inst) {
    found |= inst->op == Op::kImageWrite || inst->content == Content::kFirstLane;
  });
  return found;
}

class ValueChecker {
 public:
  ValueChecker(ir::Function& function, Kernel& kernel)
      : function_(function),
        kernel_(kernel),
        b_(function),
        tree_(function),
        points_to_(function),
        doubts_(function, points_to_),
        places_(kernel),
        taints_(b_, StoresLanes(function)),
        known_(function.inst_count()),
        cells_(function, kernel, points_to_, doubts_, places_) {}

  void Run() {
    for (ir::Block* block : function_.blocks) VisitBlock(block);
    for (const Inst* phi : phis_) ConnectPhi(phi);
    for (Value unset : function_.UsedLeaves(Op::kUnset)) unset->replacement = b_.Like(unset, 0);
    cells_.LowerDeclarations();
    cells_.FillTables();
  }

 private:
  void VisitBlock(ir::Block* block) {
    const ir::Values phis(block->phis().begin(), block->phis().end());
    const ir::Block::List<Value> insts = std::exchange(block->insts, {});
    b_.set_block(block);
    const auto located =
        std::ranges::find_if(insts, [](Value inst) { return inst->location != 0; });
    b_.set_location(located != insts.end() ? (*located)->location : 0);
    for (Inst* phi : phis) AddPhi(phi);
    for (const Inst* phi : phis) {
      Taint& taint = known_[phi->id];
      if (taint.origin != nullptr) taint.is_unset = b_.Ne(taint.origin, 0);
    }
    for (Inst* inst : std::span(insts).subspan(phis.size())) {
      if (inst->id >= known_.size()) {
        b_.Append(inst);
        continue;
      }
      const bool continues_lanes =
          inst->content == Content::kNextLane || inst->content == Content::kFiller;
      if (inst->has_effect() && !continues_lanes) JudgeLanes();
      // llvm-spirv loses the line of some calls.
      if (inst->location != 0) b_.set_location(inst->location);
      Visit(inst);
    }
  }

  void AddPhi(Inst* phi) {
    b_.Append(phi);
    if (doubts_.Of(phi) == Doubt::kNone) return;
    phis_.push_back(phi);
    known_[phi->id].origin = b_.Phi(32);
    if (doubts_.Of(phi) == Doubt::kBits) known_[phi->id].mask = b_.Phi(phi->bits);
  }

  void ConnectPhi(const Inst* phi) {
    const Taint& taint = known_[phi->id];
    ir::Values origins;
    ir::Values masks;
    for (size_t i = 0; i < phi->operands.size(); ++i) {
      const Taint incoming = Of(phi->operands[i]);
      origins.push_back(incoming.origin);
      if (taint.mask == nullptr) continue;
      b_.EmitAtEnd(phi->block->predecessors[i],
                   [&] { masks.push_back(taints_.MaskOf(incoming, phi->bits)); });
    }
    function_.SetOperands(taint.origin, origins);
    if (taint.mask != nullptr) function_.SetOperands(taint.mask, masks);
  }

  Taint Of(Value value) {
    if (value->id >= known_.size() || doubts_.Of(value) == Doubt::kNone) return taints_.Clean();
    Taint& taint = known_[value->id];
    if (taint.origin == nullptr) taint = {b_.U32(OriginOfUnset(value)), b_.Bool(true)};
    return taint;
  }

  uint32_t OriginOfUnset(const Inst* unset) {
    const auto [variable, offset, is_lane] = ir::SourceOf(function_.module, unset);
    CheckedPlace place{.kind = Kind::kUnsetDeclared};
    if (variable != nullptr) {
      place.location = function_.module.locations[variable->location];
      place.name = checks::DescribeVariable(kernel_, *variable);
    }
    return checks::OriginAt(places_.Number(place), is_lane) | (offset & checks::kOriginOffsetMask);
  }

  uint32_t PlaceHere(Kind kind, uint32_t size = 0) {
    return places_.Number(
        {.kind = kind, .location = function_.module.locations[b_.location()], .size = size});
  }

  /// Appends `inst`, with the tests of its operands and the code for its taint.
  void Visit(Inst* inst) {
    if (ir::IsAccess(inst->op)) return VisitAccess(inst);
    if (!inst->is_pure()) TestOperands(inst);
    if (inst->op == Op::kLaneIndex) {
      inst->replacement = inst->operands[0];
    } else {
      b_.Append(inst);
    }
    if (doubts_.Of(inst) != Doubt::kNone) known_[inst->id] = TaintOfResult(inst);
  }

  void TestOperands(const Inst* inst) {
    for (size_t i = 0; i < inst->operands.size(); ++i) {
      const Taint taint = Of(inst->operands[i]);
      switch (inst->op) {
        case Op::kCondBranch:
        case Op::kSwitch: Forbid(taint, Kind::kUnsetBranch); break;
        case Op::kMarker: Forbid(taint, Kind::kUnsetPrint); break;
        case Op::kImageRead:
        case Op::kImageWrite:
          if (i < ir::ImageAccess::kTexel) {
            Forbid(taint, Kind::kUnsetAddress);
          } else if (i < ir::ImageAccess::kTexel + ir::TexelOf(inst).size()) {
            lanes_.push_back({taint, inst->location, b_.Bool(true)});
          }
          break;
        case Op::kSubgroup:
        case Op::kCollective:
        case Op::kWarp:
          if (i != ValuePosition(inst) ||
              (!checks::HandedValue(inst) && !checks::CombinedValue(inst)))
            Forbid(taint, Kind::kUnsetGroup);
          break;
        default: break;
      }
    }
    if (inst->op == Op::kImageWrite) JudgeLanes();
  }

  static size_t ValuePosition(const Inst* among_items) {
    return among_items->op == Op::kWarp ? 1 : 0;
  }

  Taint TaintOfResult(const Inst* inst) {
    if (inst->op == Op::kLaneIndex) return OfLaneIndex(inst);
    if (Value handed = checks::HandedValue(inst)) return OfHandedValue(inst, Of(handed));
    if (Value combined = checks::CombinedValue(inst)) {
      ir::SubgroupOperation operation = ir::SubgroupOperation::Unpack(inst->immediate);
      operation.op = spv::Op::OpGroupNonUniformUMax;
      Value origin = taints_.Computed(Of(combined)).origin;
      return taints_.Whole(b_.Emit(inst->op, 32, {origin}, operation.Pack()));
    }
    const Taint taint = taints_.Propagate(inst, [&](Value value) { return Of(value); });
    if (!checks::MayDivideByZero(function_.module, inst)) return taint;
    Value origin = b_.U32(checks::OriginAt(PlaceHere(Kind::kDivision)));
    return taints_.Merge(taint, taints_.WholeIf(b_.Eq(inst->operands[1], 0), origin));
  }

  Taint OfLaneIndex(const Inst* inst) {
    constexpr uint64_t kHighest = checks::kOriginOffsetMask / 2;
    Value index = b_.Resize(inst->operands[0], std::max<unsigned>(inst->bits, 32), true);
    Value shown = b_.Min(true, index, b_.Like(index, kHighest));
    shown = b_.Resize(b_.Max(true, shown, b_.Like(index, ~kHighest)), 32);
    Value origin = b_.Or(b_.And(shown, checks::kOriginOffsetMask),
                         checks::OriginAt(PlaceHere(Kind::kLaneIndex, inst->immediate)));
    const Taint stray = taints_.WholeIf(b_.Not(b_.ULt(index, inst->immediate)), origin);
    return taints_.Merge(taints_.Computed(Of(inst->operands[0])), stray);
  }

  /// The taint goes the same way as the value.
  Taint OfHandedValue(const Inst* inst, const Taint& taint) {
    const auto hand_on = [&](Value word) {
      Inst model = *inst;
      if (inst->op != Op::kWarp) model.bits = 32;
      model.is_unchecked = true;
      ir::Values operands(inst->operands.begin(), inst->operands.end());
      operands[ValuePosition(inst)] = word;
      return b_.Resize(b_.Emit(model, operands), 32);
    };
    Taint handed = taints_.Whole(hand_on(taint.origin));
    if (taint.mask != nullptr && inst->op != Op::kCollective) handed.mask = hand_on(taint.mask);
    return inst->op == Op::kWarp ? taints_.Concat(handed, 32, taints_.Clean(), 32) : handed;
  }

  void VisitAccess(Inst* access) {
    Forbid(Of(access->operands[0]), Kind::kUnsetAddress);
    if (doubts_.Of(access) != Doubt::kNone) known_[access->id] = cells_.Read(b_, taints_, access);
    if (Value stored = checks::StoredValue(access)) {
      TestStore(access, Of(stored));
      cells_.Write(b_, taints_, access, Of(stored));
    } else {
      for (Value operand : access->operands.subspan(1)) Forbid(Of(operand), Kind::kUnsetAtomic);
    }
    b_.Append(access);
  }

  /// Whether the store goes where no taint follows it.
  Value EndsTheTrail(const Inst* store) {
    if (!function_.module.tracks_unset) return b_.Bool(true);
    const ir::PointsTo::Targets targets = points_to_.Of(store->operands[0], store->space);
    if (!targets.local && !targets.own) return b_.Bool(store->space != ir::Space::kPrivate);
    if (!targets.global || store->space != ir::Space::kGeneric) return b_.Bool(false);
    Value tag = b_.Resize(b_.LShr(store->operands[0], kPointerTagShift), 32);
    Value is_not_local = b_.Ne(tag, kLocalTag);
    return b_.And(is_not_local, b_.Ne(tag, kPrivateTag));
  }

  void TestStore(const Inst* store, const Taint& taint) {
    Value ends = EndsTheTrail(store);
    if (ends->is(0)) return;
    switch (store->content) {
      case Content::kNumber:
        return Forbid(b_.And(ends, taint.is_unset), taint.origin, Kind::kUnsetStore);
      case Content::kBitFields: {
        Value is_all_unset = b_.Eq(taints_.MaskOf(taint, store->access_bits), ~uint64_t{0});
        return Forbid(b_.And(ends, is_all_unset), taint.origin, Kind::kUnsetStore);
      }
      case Content::kFirstLane:
      case Content::kNextLane: return lanes_.push_back({taint, store->location, ends});
      case Content::kFiller: return;
    }
  }

  /// A vector may be stored with some of its lanes unset, if nothing was computed from those.
  void JudgeLanes() {
    if (lanes_.empty()) return;
    Taint any = taints_.Clean();
    Taint computed = taints_.Clean();
    Value are_all_unset = b_.Bool(true);
    for (const Lane& lane : lanes_) {
      const Taint& taint = lane.taint;
      Value is_computed = b_.And(taint.is_unset, b_.ULt(taint.origin, checks::kOriginLane));
      computed = taints_.Merge(computed, {taint.origin, is_computed});
      any = taints_.Merge(any, taint);
      are_all_unset = b_.And(are_all_unset, taint.is_unset);
    }
    const Taint fault = taints_.Merge(computed, {any.origin, are_all_unset});
    const uint32_t location = b_.location();
    b_.set_location(lanes_[0].location);
    Forbid(b_.And(lanes_[0].ends_the_trail, fault.is_unset), fault.origin, Kind::kUnsetStore);
    b_.set_location(location);
    lanes_.clear();
  }

  void Forbid(const Taint& taint, Kind use) { Forbid(taint.is_unset, taint.origin, use); }

  void Forbid(Value is_fault, Value origin, Kind use) {
    if (is_fault->is(0)) return;
    // A work-item reports only its first fault.
    const ir::Block*& tested = tested_in_[is_fault];
    if (tested != nullptr && tree_.Dominates(tested, b_.block())) return;
    tested = b_.block();
    Value holds = b_.Not(is_fault);
    Value offset = b_.Resize(b_.And(origin, checks::kOriginOffsetMask), 64);
    Value source = b_.And(b_.LShr(origin, checks::kOriginOffsetBits), checks::kLastOriginPlace);
    b_.Emit(Op::kRequire, 0, {holds, offset, source}, PlaceHere(use));
  }

  struct Lane {
    Taint taint;
    uint32_t location = 0;
    Value ends_the_trail = nullptr;
  };

  ir::Function& function_;
  const Kernel& kernel_;
  ir::Builder b_;
  const ir::DominatorTree tree_;
  const ir::PointsTo points_to_;
  const checks::Doubts doubts_;
  checks::Places places_;
  const checks::Taints taints_;
  std::vector<Taint> known_;  ///< For the instructions that the function came with.
  checks::TaintCells cells_;
  std::vector<const Inst*> phis_;
  std::vector<Lane> lanes_;  ///< Of the vector that is being stored.
  std::unordered_map<Value, const ir::Block*> tested_in_;
};

}  // namespace

void CheckValues(ir::Function& function, Kernel& kernel) {
  if (!function.module.tracks_unset && !function.Contains(Op::kLaneIndex)) return;
  checks::RecoverLines(function);
  ValueChecker(function, kernel).Run();
  Simplify(function);
}

}  // namespace clprintf2vk

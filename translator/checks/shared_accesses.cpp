#include "translator/checks/shared_accesses.h"

#include <algorithm>
#include <numeric>
#include <set>
#include <unordered_set>

#include "translator/checks/objects.h"
#include "translator/checks/orderings.h"
#include "translator/checks/shadow.h"
#include "translator/ir/fold.h"
#include "translator/ir/image_access.h"
#include "translator/ir/launch.h"

namespace clprintf2vk::checks {
namespace {

using ir::Inst;
using ir::Op;
using ir::Value;

/// OpenCL 1.2 and CUDA have no atomic load, so a compare-exchange loop starts from a plain one.
/// A stale value only costs it a lap.
std::unordered_set<const Inst*> FindGuesses(const ir::Function& function) {
  std::unordered_set<const Inst*> guesses;
  std::unordered_set<const Inst*> seen_phis;
  function.ForEachInst([&](const Inst* atomic) {
    if (atomic->op != Op::kAtomic ||
        static_cast<spv::Op>(atomic->immediate) != spv::Op::OpAtomicCompareExchange)
      return;
    for (ir::Values expected{atomic->operands[2]}; !expected.empty();) {
      const Inst* value = expected.back();
      expected.pop_back();
      if (value->op == Op::kLoad &&
          ir::RootOf(value->operands[0]) == ir::RootOf(atomic->operands[0]))
        guesses.insert(value);
      if (value->op == Op::kPhi && seen_phis.insert(value).second)
        expected.insert(expected.end(), value->operands.begin(), value->operands.end());
    }
  });
  return guesses;
}

uint32_t GranuleOf(const Inst* write) { return ir::AlignAt(write->align, write->access_bits / 8); }

AccessKinds RivalsOf(AccessKind kind) {
  switch (kind) {
    case kPlainRead: return 1 << kPlainWrite | 1 << kAtomicWrite;
    case kAtomicRead: return 1 << kPlainWrite;
    case kAtomicWrite: return 1 << kPlainRead | 1 << kPlainWrite;
    default: return AccessKinds().set();
  }
}

/// Numbers the stretches of code between barriers that order local memory. Work-items that have
/// passed the same barriers are in the same stretch.
class Stretches {
 public:
  explicit Stretches(ir::Function& function)
      : parents_(function.blocks.size()), of_inst_(function.inst_count()) {
    std::iota(parents_.begin(), parents_.end(), 0);
    ir::Builder b(function);
    for (const ir::Block* block : function.blocks) {
      uint32_t stretch = block->index;
      for (const Inst* inst : block->insts) {
        if (IsGroupBarrier(inst) && inst->operands[2]->is_constant() &&
            Orders(b, inst, ir::Space::kLocal)->is(1))
          stretch = parents_.emplace_back(parents_.size());
        of_inst_[inst->id] = stretch;
      }
      for (const ir::Block* next : block->successors) parents_[Find(next->index)] = Find(stretch);
    }
  }

  uint32_t Of(const Inst* inst) { return Find(of_inst_[inst->id]); }

 private:
  uint32_t Find(uint32_t stretch) {
    while (parents_[stretch] != stretch) stretch = parents_[stretch] = parents_[parents_[stretch]];
    return stretch;
  }

  std::vector<uint32_t> parents_;
  std::vector<uint32_t> of_inst_;
};

/// Follows pointers back to the arguments and variables that they come from.
void ListWrittenMemory(const ir::Function& function, ir::Values pointers, Shadow& shadow) {
  std::vector<bool> is_seen(function.inst_count());
  std::set<uint32_t> offsets;
  while (!pointers.empty()) {
    Value pointer = pointers.back();
    pointers.pop_back();
    if (is_seen[pointer->id]) continue;
    is_seen[pointer->id] = true;
    if (pointer->op == Op::kPtrAdd) {
      pointers.push_back(pointer->operands[0]);
    } else if (pointer->op == Op::kPhi || pointer->op == Op::kSelect) {
      const auto sources = pointer->operands.subspan(pointer->op == Op::kSelect ? 1 : 0);
      pointers.insert(pointers.end(), sources.begin(), sources.end());
    } else if (pointer->op == Op::kAddress) {
      shadow.writes_variables |= pointer->variable->space == ir::Space::kGlobal;
    } else if (const std::optional<uint32_t> offset = ArgumentOffsetOf(pointer)) {
      offsets.insert(*offset);
    } else if (!pointer->is(0)) {
      shadow.writes_anywhere = true;
    }
  }
  shadow.written_pointers.assign(offsets.begin(), offsets.end());
}

class Finder {
 public:
  Finder(ir::Function& function, const Objects& objects, Kernel& kernel)
      : function_(function),
        objects_(objects),
        kernel_(kernel),
        uses_(kernel.parameters.size()),
        stretches_(function),
        guesses_(FindGuesses(function)) {}

  SharedAccesses Run() {
    function_.ForEachInst([&](const Inst* inst) { Survey(inst); });
    function_.ForEachInst([&](const Inst* inst) { Choose(inst); });
    if (found_.global.kinds.none()) return std::move(found_);
    Shadow& shadow = ShadowOf(kernel_);
    shadow.cell_bytes = found_.global.bytes();
    shadow.granule = found_.global.granule;
    shadow.written_images.assign(written_images_.begin(), written_images_.end());
    ListWrittenMemory(function_, written_pointers_, shadow);
    if (!has_other_paths_) shadow.buffer_uses = uses_;
    return std::move(found_);
  }

 private:
  AccessKind KindOf(const Inst* access) const {
    const bool is_atomic = access->op == Op::kAtomic || guesses_.contains(access);
    if (is_atomic) return MayWrite(access) ? kAtomicWrite : kAtomicRead;
    return MayWrite(access) ? kPlainWrite : kPlainRead;
  }

  void Admit(CellLayout& layout, const Inst* access) const {
    layout.kinds.set(KindOf(access));
    if (ir::IsAccess(access->op) && MayWrite(access))
      layout.granule = std::min(layout.granule, GranuleOf(access));
  }

  void NoteUse(const Inst* inst, SharedAccess& access) {
    Value base = objects_.BaseOf(inst->operands[0]);
    if (base->op == Op::kAddress) return;
    const std::optional<uint32_t> offset = ArgumentOffsetOf(base);
    const auto parameter = std::ranges::find_if(kernel_.parameters, [&](const Parameter& each) {
      return each.kind == Parameter::Kind::kBuffer && each.offset == offset;
    });
    if (parameter == kernel_.parameters.end()) {
      has_other_paths_ = true;
      return;
    }
    const auto index = static_cast<uint32_t>(parameter - kernel_.parameters.begin());
    access.parameter = index;
    parameter->spec_id = ir::ParameterSpecId(function_.module, index);
    uses_[index] |= 1 << (kUsedKindsShift + access.kind) | (MayWrite(inst) ? GranuleOf(inst) : 0);
  }

  ir::PointsTo::Targets TargetsOf(const Inst* inst) const {
    if (!ir::IsAccess(inst->op) || inst->is_unchecked || inst->is_invariant) return {};
    const Inst* root = ir::RootOf(inst->operands[0]);
    if (root->op == Op::kAddress && root->variable->is_constant) return {};
    return objects_.points_to().Of(inst->operands[0], inst->space);
  }

  static bool IsTexelAccess(const Inst* inst) {
    return ir::IsImageAccess(inst->op) && ir::ImageAccess::Of(inst).block_bytes == 0;
  }

  void Survey(const Inst* inst) {
    const ir::PointsTo::Targets targets = TargetsOf(inst);
    if (targets.local) local_kinds_[{*targets.local, stretches_.Of(inst)}].set(KindOf(inst));
    if (targets.global) buffer_kinds_.set(KindOf(inst));
    if (targets.global && MayWrite(inst)) written_pointers_.push_back(inst->operands[0]);
    if (!IsTexelAccess(inst)) return;
    image_kinds_.set(KindOf(inst));
    if (MayWrite(inst)) written_images_.insert(ir::ImageParameterOf(inst));
  }

  void Choose(const Inst* inst) {
    const ir::PointsTo::Targets targets = TargetsOf(inst);
    SharedAccess access{.kind = KindOf(inst)};
    const AccessKinds rivals = RivalsOf(access.kind);
    if (targets.global) access.global_rivals = rivals & buffer_kinds_;
    if (IsTexelAccess(inst)) access.global_rivals = rivals & image_kinds_;
    if (access.global_rivals.any()) Admit(found_.global, inst);
    if (access.global_rivals.any() && targets.global) NoteUse(inst, access);
    if (targets.local) {
      access.local_class = *targets.local;
      access.local_rivals = rivals & local_kinds_[{*targets.local, stretches_.Of(inst)}];
    }
    if (access.local_rivals.any()) Admit(found_.local[access.local_class], inst);
    if ((access.global_rivals | access.local_rivals).any()) found_.accesses[inst] = access;
  }

  ir::Function& function_;
  const Objects& objects_;
  Kernel& kernel_;
  std::vector<uint32_t> uses_;
  bool has_other_paths_ = false;  ///< To a buffer, than straight through its parameter.
  Stretches stretches_;
  std::unordered_set<const Inst*> guesses_;
  /// By class and stretch.
  std::map<std::pair<ir::PointsTo::Class, uint32_t>, AccessKinds> local_kinds_;
  AccessKinds buffer_kinds_;
  AccessKinds image_kinds_;
  ir::Values written_pointers_;
  std::set<uint32_t> written_images_;
  SharedAccesses found_;
};

}  // namespace

uint32_t CellLayout::OffsetOf(uint32_t kind) const {
  return kPartBytes * static_cast<uint32_t>((kinds & AccessKinds(ir::Mask(kind))).count());
}

SharedAccesses FindSharedAccesses(ir::Function& function, const Objects& objects, Kernel& kernel) {
  return Finder(function, objects, kernel).Run();
}

}  // namespace clprintf2vk::checks

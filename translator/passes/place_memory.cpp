#include "translator/passes/place_memory.h"

#include <algorithm>
#include <bit>

#include "clprintf2vk/fail.h"
#include "clprintf2vk/pointer.h"
#include "translator/abi/quirk.h"
#include "translator/ir/fold.h"
#include "translator/ir/launch.h"
#include "translator/ir/points_to.h"
#include "translator/passes/element_access.h"
#include "translator/passes/remove_dead_code.h"

namespace clprintf2vk {
namespace {

using ir::Builder;
using ir::Inst;
using ir::Op;
using ir::PointsTo;
using ir::Space;
using ir::Value;
using ir::Variable;

/// Vulkan states no limit. This is as much as the tested devices give one work-item.
constexpr uint64_t kMaxPrivateBytes = 512 << 10;
constexpr uint64_t kMaxLocalBytes = 16 << 20;
/// Of a private array, under Quirk::kZeroedArrays.
constexpr uint64_t kMostZeroedElements = 65535;
/// Sums deeper than this are left to the driver.
constexpr int kIndexDepth = 10;

/// The sizes, as a set of bits, at which a class of variables is reached.
struct Usage {
  uint32_t sizes = 0;
  uint32_t atomic_sizes = 0;
};

uint32_t ElementSize(const Usage& usage, bool narrow_types) {
  const uint32_t smallest = ir::AlignAt(8, usage.sizes);
  if (usage.atomic_sizes >= 8) return 8;
  // Beside wider accesses, narrow elements would slow down the common case for the rare one.
  const bool is_narrow = narrow_types && usage.sizes < 4 && usage.atomic_sizes == 0;
  return is_narrow ? smallest : std::max(smallest, 4U);
}

class Placement {
 public:
  Placement(ir::Function& function, ProgramData& program_data, const TranslateOptions& options)
      : function_(function),
        program_data_(program_data),
        options_(options),
        points_to_(function, PointsTo::Scope::kAccesses) {}

  void Run() {
    std::vector<Usage> usages(points_to_.class_count());
    targets_.resize(function_.inst_count());
    function_.ForEachInst([&](const Inst* inst) {
      if (!ir::IsAccess(inst->op)) return;
      const PointsTo::Targets& targets = targets_[inst->id] =
          points_to_.Of(inst->operands[0], inst->space);
      for (const auto& group : {targets.local, targets.own}) {
        if (!group) continue;
        usages[*group].sizes |= inst->access_bits / 8;
        if (inst->op == Op::kAtomic) usages[*group].atomic_sizes |= inst->access_bits / 8;
      }
    });
    const ir::Values addresses = function_.UsedLeaves(Op::kAddress);
    ir::Values pointers;
    ir::EmitAtEntry(function_, [&](Builder& b) {
      for (PointsTo::Class group = 0; group < usages.size(); ++group) {
        arrays_.push_back(LayOut(b, points_to_.Members(group), usages[group]));
      }
      for (Value address : addresses) pointers.push_back(PointerTo(b, address->variable));
    });
    ir::Rewrite(function_, [&](Builder& b, Inst* inst) {
      return ir::IsAccess(inst->op) ? Lower(b, *inst) : inst;
    });
    for (size_t i = 0; i < addresses.size(); ++i) addresses[i]->replacement = pointers[i];
    ir::ResolveOperands(function_);
    RemoveDeadCode(function_);
    for (Value left : function_.UsedLeaves(Op::kAddress)) {
      Fail(ErrorCode::kUnsupported,
           "a pointer into the buffer '{}' is stored or chosen at run time, which a shader cannot "
           "do",
           left->variable->name);
    }
  }

 private:
  /// Places the variables of fixed size first, so that their offsets are constants.
  Variable* LayOut(Builder& b, std::vector<Variable*> members, const Usage& usage) {
    if (members.empty()) return nullptr;
    std::ranges::sort(members, {},
                      [](const Variable* v) { return std::pair(v->dynamic_sizes.size(), v->id); });
    Variable array{.name = members[0]->name, .space = members[0]->space};
    array.element_size = ElementSize(usage, options_.narrow_types);
    Value dynamic_end = b.U32(0);
    for (const Variable* variable : members) {
      array.size = ir::AlignUp(array.size, std::max(variable->align, Variable::kPlacedAlign));
      offsets_[variable] = b.Add(dynamic_end, array.size);
      array.size += variable->size;
      for (const Variable::DynamicSize& part : variable->dynamic_sizes) {
        array.dynamic_sizes.push_back(part);
        Value size = b.Mul(function_.Leaf(Op::kSpecConstant, 32, part.spec_id), part.scale);
        size = b.And(b.Add(size, Variable::kDynamicAlign - 1), ~(Variable::kDynamicAlign - 1));
        dynamic_end = b.Add(dynamic_end, size);
      }
    }
    if (usage.sizes == 0) return nullptr;
    const bool is_private = array.space == Space::kPrivate;
    if (is_private && options_.target.Has(Quirk::kZeroedArrays) &&
        array.size > kMostZeroedElements * array.element_size)
      array.element_size = sizeof(uint64_t);
    array.size = ir::AlignUp(array.size, array.element_size);
    const uint64_t total = (is_private ? private_bytes_ : local_bytes_) += array.size;
    const uint64_t limit = is_private ? kMaxPrivateBytes : kMaxLocalBytes;
    if (total > limit) {
      Fail(ErrorCode::kLimitExceeded,
           "with '{}', {} variables take {} bytes, and the limit is {}\n  note: move large arrays "
           "to a global buffer",
           array.name, is_private ? "private" : "local", total, limit);
    }
    return function_.module.NewVariable(std::move(array));
  }

  Value PointerTo(Builder& b, Variable* variable) {
    if (variable->descriptor) return nullptr;
    if (variable->space != Space::kGlobal) {
      const uint64_t tag = variable->space == Space::kLocal ? kLocalTag : kPrivateTag;
      return b.Add(b.Resize(offsets_.at(variable), 64), ObjectPointer(tag, ++object_count_));
    }
    if (options_.check_bounds) return b.U64(ObjectPointer(0, program_data_.IndexOf(variable) + 1));
    return b.PtrAdd(ir::ReadLaunchField(b, LaunchField::Kind::kProgramData),
                    program_data_.OffsetOf(variable));
  }

  Value Lower(Builder& b, const Inst& access) {
    const Inst* root = ir::RootOf(access.operands[0]);
    if (root->op == Op::kAddress && root->variable->descriptor)
      return InDescriptor(b, access, root->variable);
    const PointsTo::Targets& targets = targets_[access.id];
    const auto is_in = [&](uint64_t tag) {
      return b.Eq(b.LShr(access.operands[0], kPointerTagShift), tag);
    };
    const auto global = [&] { return InGlobal(b, access); };
    const auto own = [&] { return InArray(b, access, arrays_[*targets.own]); };
    const auto local = [&] { return InArray(b, access, arrays_[*targets.local]); };
    const auto not_local = [&] {
      if (!targets.own) return global();
      return targets.global ? b.IfElse(is_in(kPrivateTag), own, global) : own();
    };
    if (!targets.local) return not_local();
    return targets.own || targets.global ? b.IfElse(is_in(kLocalTag), local, not_local) : local();
  }

  Value InGlobal(Builder& b, const Inst& access) const {
    Value address = access.operands[0];
    if (access.access_bits >= 32 || (options_.narrow_types && access.op != Op::kAtomic)) {
      return AccessElement(b, access, {Space::kGlobal, nullptr, address, access.access_bits});
    }
    return AccessElement(b, access, {Space::kGlobal, nullptr, b.And(address, ~uint64_t{3}), 32},
                         b.Shl(b.And(b.Resize(address, 32), 3), 3));
  }

  Value InDescriptor(Builder& b, const Inst& access, Variable* buffer) {
    const bool is_wide_atomic = access.op == Op::kAtomic && access.access_bits == 64;
    if (buffer->descriptor->is_read_only() ? access.op != Op::kLoad : is_wide_atomic) {
      Fail(ErrorCode::kUnsupported, "this {} in the buffer '{}' is not supported",
           ir::Name(access.op), buffer->name);
    }
    Inst marked = access;
    marked.is_volatile |= buffer->is_volatile;
    return InArray(b, marked, buffer);
  }

  Value InArray(Builder& b, const Inst& access, Variable* array) {
    const uint32_t unit = array->element_size;
    const uint32_t size = access.access_bits / 8;
    Element element{array->space, array, nullptr, 8 * unit};
    if (size < unit) {
      Value offset = Index(b, access.operands[0], 1);
      element.where = b.Binary(Op::kUDiv, offset, unit);
      return AccessElement(b, access, element, b.Shl(b.And(offset, unit - 1), 3));
    }
    element.where = Index(b, access.operands[0], unit);
    if (size == unit) return AccessElement(b, access, element);
    Value loaded = nullptr;
    for (uint32_t done = 0; done < size; done += unit) {
      Value part =
          access.op == Op::kStore ? b.Extract(access.operands[1], 8 * done, 8 * unit) : nullptr;
      part = AccessElement(b, access, element, nullptr, part);
      if (access.op == Op::kLoad) loaded = b.Concat(loaded, part);
      element.where = b.Add(element.where, 1);
    }
    return loaded;
  }

  /// The pointer's offset in its array, divided by `unit`, which is known to divide it. Terms that
  /// were scaled are unscaled instead, so a[i] is indexed by i and drivers can unroll over it.
  Value Index(Builder& b, Value pointer, uint32_t unit) {
    const auto shift = static_cast<uint64_t>(std::countr_zero(unit));
    Value units = b.U32(0);
    Value bytes = b.U32(0);
    const auto add = [&](const auto& self, Value term, int depth) -> void {
      if (term->op == Op::kAddress) {
        const auto offset = offsets_.find(term->variable);
        if (offset != offsets_.end()) units = b.Add(units, b.LShr(offset->second, shift));
        return;
      }
      if ((term->op == Op::kPtrAdd || term->op == Op::kAdd) && depth > 0) {
        for (Value part : term->operands) self(self, part, depth - 1);
        return;
      }
      const Inst* by = term->op == Op::kShl || term->op == Op::kMul ? term->operands[1] : term;
      const uint64_t factor =
          term->op == Op::kShl ? uint64_t{1} << (by->immediate & 63) : by->immediate;
      if (!by->is_constant() || factor % unit != 0) {
        bytes = b.Add(bytes, b.Resize(term, 32));
        return;
      }
      Value count = by == term ? b.U32(1) : b.Resize(term->operands[0], 32);
      units = b.Add(units, b.Mul(count, factor >> shift));
    };
    add(add, pointer, kIndexDepth);
    return b.Add(units, b.AShr(bytes, shift));
  }

  ir::Function& function_;
  ProgramData& program_data_;
  const TranslateOptions& options_;
  PointsTo points_to_;
  std::vector<PointsTo::Targets> targets_;
  std::vector<Variable*> arrays_;
  std::unordered_map<const Variable*, Value> offsets_;
  uint64_t object_count_ = 0;
  uint64_t private_bytes_ = 0;
  uint64_t local_bytes_ = 0;
};

}  // namespace

void PlaceMemory(ir::Function& function, ProgramData& program_data,
                 const TranslateOptions& options) {
  Placement(function, program_data, options).Run();
}

}  // namespace clprintf2vk

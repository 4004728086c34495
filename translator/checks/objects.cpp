#include "translator/checks/objects.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "clprintf2vk/pointer.h"
#include "translator/ir/launch.h"

namespace clprintf2vk::checks {
namespace {

using ir::Builder;
using ir::Inst;
using ir::Op;
using ir::Space;
using ir::Value;
using ir::Variable;

constexpr uint64_t kEntryBytes = 16;
static_assert(Objects::kStandInBytes <= kEntryBytes, "the host's table always has its entry 0");

constexpr ir::Access kTableAccess{Space::kPrivate, 8};
/// After this many guesses at which pointers keep their base round a loop, none is taken to.
constexpr int kMaxBaseRounds = 3;

/// The first offset at which `size` bytes do not fit.
Value Limit(Builder& b, Value object_size, uint32_t size) {
  return b.Max(true, b.Sub(object_size, size - 1), b.U64(0));
}

/// A pointer that is `index << shift` bytes after `base`, where the index has 32 bits.
struct Subscript {
  Value index = nullptr;
  uint64_t shift = 0;
};

std::optional<Subscript> AsSubscript(Value pointer, Value base) {
  if (pointer->op != Op::kPtrAdd || pointer->operands[0] != base) return std::nullopt;
  Value index = pointer->operands[1];
  uint64_t shift = 0;
  if (index->op == Op::kShl && index->operands[1]->is_constant()) {
    shift = index->operands[1]->immediate;
    index = index->operands[0];
  }
  const bool is_extended = index->op == Op::kZExt || index->op == Op::kSExt;
  if (!is_extended || index->operands[0]->bits != 32 || shift >= 31) return std::nullopt;
  return Subscript{index->operands[0], shift};
}

Value IsInVariable(Builder& b, Variable* variable, Value pointer, uint32_t size) {
  Value limit = Limit(b, SizeOf(b, variable), size);
  // Testing the index itself is cheaper, and drivers drop the test if they know its range. Local
  // and private variables are small, so a negative index is too large when taken as unsigned.
  if (const std::optional<Subscript> subscript = AsSubscript(pointer, b.Address(variable))) {
    Value count = b.LShr(b.Add(b.Resize(limit, 32), ir::Mask(subscript->shift)), subscript->shift);
    return b.ULt(subscript->index, count);
  }
  return b.ULt(b.Sub(pointer, b.Address(variable)), limit);
}

bool IsArgument(Value value) {
  return value->op == Op::kConcat && std::ranges::all_of(value->operands, [](Value word) {
           return word->op == Op::kArgumentWord;
         });
}

bool IsBackEdge(const Inst* phi, size_t edge) {
  return phi->block->predecessors[edge]->index >= phi->block->index;
}

}  // namespace

Value SizeOf(Builder& b, const Variable* variable) {
  Value size = b.U64(variable->size);
  for (const Variable::DynamicSize& part : variable->dynamic_sizes) {
    Value count = b.function().Leaf(Op::kSpecConstant, 32, part.spec_id);
    size = b.Add(size, b.Mul(b.Resize(count, 64), part.scale));
  }
  return size;
}

// PlaceMemory numbers the variables from 1.
Value RowOfVariable(Builder& b, Variable* table, uint64_t row_bytes, Value pointer) {
  Value index = b.Sub(b.LShr(b.Shl(pointer, 2), kObjectShift + 2), 1);
  Value last = b.U64(table->size / row_bytes - 1);
  return b.PtrAdd(b.Address(table), b.Mul(b.Min(false, index, last), row_bytes));
}

std::optional<uint32_t> ArgumentOffsetOf(Value pointer) {
  if (!IsArgument(pointer)) return std::nullopt;
  const uint64_t offset = pointer->operands[0]->immediate;
  return pointer->operands[1]->immediate == offset + 4 ? std::optional<uint32_t>(offset)
                                                       : std::nullopt;
}

Objects::Objects(ir::Function& function, Kernel& kernel)
    : function_(function), kernel_(kernel), points_to_(function), bases_(function.inst_count()) {
  for (Value address : function.UsedLeaves(Op::kAddress)) {
    Variable* variable = address->variable;
    if (variable->space == Space::kGlobal) continue;
    variables_.push_back(variable);
    const uint64_t tag = variable->space == Space::kLocal ? kLocalTag : kPrivateTag;
    host_pointers_[variable] = ObjectPointer(tag, variables_.size());
    kernel.checked_variables.push_back({variable->name, variable->size, variable->parameter});
  }
  FindBases();
}

Value Objects::BaseOf(Value pointer) const {
  return bases_[pointer->id] != nullptr ? bases_[pointer->id] : pointer;
}

uint32_t Objects::PlacedAlign(Value pointer, Space promised) const {
  const ir::PointsTo::Targets targets = points_to_.Of(pointer, promised);
  uint32_t align = ~0U;
  for (const auto& group : {targets.local, targets.own}) {
    if (!group) continue;
    const std::vector<Variable*>& members = points_to_.Members(*group);
    if (members.size() > kMaxComparedVariables) return Variable::kPlacedAlign;
    for (const Variable* variable : members) {
      // One that is alone has an array to itself. Otherwise it may follow a part of dynamic size.
      if (members.size() > 1)
        align = std::min(
            align, std::clamp(variable->align, Variable::kPlacedAlign, Variable::kDynamicAlign));
    }
  }
  return align;
}

/// Guesses that a pointer keeps its base round a loop, and tries again without those that do not.
void Objects::FindBases() {
  std::vector<bool> changes_base(function_.inst_count());
  for (int round = 0;; ++round) {
    ir::Values guesses;
    const auto base_of_phi = [&](Inst* phi) -> Value {
      Value base = nullptr;
      for (size_t edge = 0; edge < phi->operands.size(); ++edge) {
        if (IsBackEdge(phi, edge)) {
          if (changes_base[phi->id] || round == kMaxBaseRounds) return nullptr;
          if (guesses.empty() || guesses.back() != phi) guesses.push_back(phi);
          continue;
        }
        if (base != nullptr && base != BaseOf(phi->operands[edge])) return nullptr;
        base = BaseOf(phi->operands[edge]);
      }
      return base;
    };
    function_.ForEachInst([&](Inst* inst) {
      if (inst->bits != 64) return;
      Value& base = bases_[inst->id];
      if (inst->op == Op::kPtrAdd) base = BaseOf(inst->operands[0]);
      if (inst->op == Op::kPhi) base = base_of_phi(inst);
      if (inst->op == Op::kSelect) {
        Value first = BaseOf(inst->operands[1]);
        base = first == BaseOf(inst->operands[2]) ? first : nullptr;
      }
    });
    bool is_settled = true;
    for (Value phi : guesses) {
      const auto agrees = [&](Value incoming) { return BaseOf(incoming) == BaseOf(phi); };
      if (BaseOf(phi) == phi || std::ranges::all_of(phi->operands, agrees)) continue;
      changes_base[phi->id] = true;
      is_settled = false;
    }
    if (is_settled) return;
  }
}

/// Whether the host wrote it, as null or as a pointer to an object of its table.
bool Objects::IsValidPointer(Value base) const {
  if (base->op == Op::kAddress) return base->variable->space == Space::kGlobal;
  const std::optional<uint32_t> offset = ArgumentOffsetOf(base);
  return std::ranges::any_of(kernel_.parameters, [&](const Parameter& parameter) {
    return parameter.kind == Parameter::Kind::kBuffer && parameter.offset == offset;
  });
}

void Objects::LookUp(Builder& b, Value base, Entry& entry) const {
  Value table = ir::ReadLaunchField(b, LaunchField::Kind::kObjectTable);
  Value high = IsArgument(base) ? base->operands[1] : b.Extract(base, 32, 32);
  Value object = b.LShr(high, kObjectShift - 32);
  if (!IsValidPointer(base))
    object = b.Select(b.ULt(object, b.LoadInvariant(table, 32)), object, b.U32(0));
  Value row = b.PtrAdd(table, b.Resize(b.Mul(object, kEntryBytes), 64));
  entry.start = b.Concat(b.U32(0), b.Or(b.Shl(object, kObjectShift - 32), kOffsetBias >> 32));
  entry.is_known = b.Ne(object, 0);
  entry.address = b.LoadInvariant(row, 64);
  Value object_size = b.LoadInvariant(b.PtrAdd(row, 8), 64);
  for (auto& [size, limit] : entry.limits) limit = Limit(b, object_size, size);
}

void Objects::Prepare(std::span<const Span> spans) {
  ir::Values known_at_entry;
  bool needs_variable_table = false;
  for (const auto& [access, size] : spans) {
    Value base = BaseOf(access->operands[0]);
    const ir::PointsTo::Targets targets = points_to_.Of(access->operands[0], access->space);
    for (const auto& group : {targets.local, targets.own}) {
      needs_variable_table |= group && (targets.global || base->op != Op::kAddress) &&
                              points_to_.Members(*group).size() > kMaxComparedVariables;
    }
    if (!targets.global) continue;
    const auto [entry, is_new] = entries_.try_emplace(base);
    entry->second.limits[size] = nullptr;
    if (is_new && (ir::IsLeaf(base->op) || IsArgument(base))) known_at_entry.push_back(base);
  }
  ir::EmitAtEntry(function_, [&](Builder& b) {
    for (Value base : known_at_entry) LookUp(b, base, entries_.at(base));
    if (needs_variable_table) FillVariableTable(b);
  });
  if (known_at_entry.size() == entries_.size()) return;
  Builder b(function_);
  for (ir::Block* block : function_.blocks) {
    const ir::Values insts(block->insts.begin(), block->insts.end());
    block->insts.clear();
    b.set_block(block);
    ir::Values waiting;
    for (Inst* inst : insts) {
      if (inst->op != Op::kPhi && inst->op != Op::kResult) {
        for (Value base : std::exchange(waiting, {})) LookUp(b, base, entries_.at(base));
      }
      b.Append(inst);
      if (entries_.contains(inst) && !IsArgument(inst)) waiting.push_back(inst);
    }
  }
}

void Objects::FillVariableTable(Builder& b) {
  // The table is one of the variables.
  variable_table_ = b.module().NewVariable(
      {.name = "bounds", .size = (variables_.size() + 1) * kEntryBytes, .align = 8});
  const auto fill = [&](Variable* variable, Value size) {
    Value entry = RowOfVariable(b, variable_table_, kEntryBytes, b.Address(variable));
    b.Store(entry, b.Address(variable), kTableAccess);
    b.Store(b.PtrAdd(entry, 8), size, kTableAccess);
  };
  fill(variable_table_, b.U64(0));
  for (Variable* variable : variables_) fill(variable, SizeOf(b, variable));
}

Value Objects::IsInClass(Builder& b, ir::PointsTo::Class group, Value pointer,
                         uint32_t size) const {
  const std::vector<Variable*>& members = points_to_.Members(group);
  if (members.size() > kMaxComparedVariables) {
    Value entry = RowOfVariable(b, variable_table_, kEntryBytes, pointer);
    Value start = b.Load(entry, 64, kTableAccess);
    return b.ULt(b.Sub(pointer, start),
                 Limit(b, b.Load(b.PtrAdd(entry, 8), 64, kTableAccess), size));
  }
  Value is_inside = b.Bool(false);
  for (Variable* variable : members) {
    is_inside = b.Or(is_inside, IsInVariable(b, variable, pointer, size));
  }
  return is_inside;
}

Objects::Location Objects::Locate(Builder& b, const Span& span) {
  const auto& [access, size] = span;
  Value pointer = access->operands[0];
  Value base = BaseOf(pointer);
  const ir::PointsTo::Targets targets = points_to_.Of(pointer, access->space);
  if (!targets.global && base->op == Op::kAddress) {
    Variable* variable = base->variable;
    const uint64_t least_size =
        variable->size + (variable->dynamic_sizes.empty() ? 0 : Variable::kDynamicAlign);
    return {IsInVariable(b, variable, pointer, size), pointer, variable->space,
            size <= least_size ? base : nullptr};
  }
  Location location{b.Bool(false), pointer};
  if (targets.global) {
    const Entry& entry = entries_.at(base);
    Value offset = b.Sub(pointer, entry.start);
    location.is_inside = b.ULt(offset, entry.limits.at(size));
    if (!targets.local && !targets.own) {
      Value table = ir::ReadLaunchField(b, LaunchField::Kind::kObjectTable);
      return {location.is_inside, b.PtrAdd(entry.address, offset), Space::kGlobal,
              size <= kStandInBytes ? table : nullptr};
    }
    location.address =
        b.PtrAdd(pointer, b.Select(entry.is_known, b.Sub(entry.address, entry.start), b.U64(0)));
  }
  for (const auto& group : {targets.local, targets.own}) {
    if (group) location.is_inside = b.Or(location.is_inside, IsInClass(b, *group, pointer, size));
  }
  return location;
}

Value Objects::ForTheHost(Builder& b, Value pointer) const {
  Value renamed = pointer;
  for (Variable* variable : variables_) {
    Value offset = b.Sub(pointer, b.Address(variable));
    renamed = b.Select(b.ULt(b.Add(offset, kOffsetBias), 2 * kOffsetBias),
                       b.Add(offset, HostPointerTo(variable)), renamed);
  }
  return renamed;
}

}  // namespace clprintf2vk::checks

#include "translator/checks/taint_cells.h"

#include <algorithm>

#include "translator/checks/account.h"
#include "translator/checks/objects.h"
#include "translator/checks/origin.h"
#include "translator/checks/shadow.h"
#include "translator/ir/fold.h"
#include "translator/reader/integer_ops.h"

namespace clprintf2vk::checks {
namespace {

using ir::Builder;
using ir::Inst;
using ir::Op;
using ir::Space;
using ir::Value;
using ir::Variable;

/// One lap of a fill writes this many bytes.
constexpr uint32_t kFillBytes = 16;
constexpr uint32_t kMaxUnrolledFillBytes = 128;
/// Holds the widest access, and the byte after it.
constexpr uint32_t kStrayBytes = 16;
constexpr uint32_t kOriginBytes = 4;
/// Keeps offsets within 32 bits. PlaceMemory refuses a larger variable.
constexpr uint64_t kMaxTrackedBytes = 16 << 20;

/// A row of an area's table: the variable's address, and its region's size and start.
constexpr uint32_t kRowBytes = 16;
constexpr uint32_t kRowSizeAt = 8;
constexpr uint32_t kRowStartAt = 12;
/// Later passes add a few variables, which may be numbered before those in the table.
constexpr uint32_t kSpareRows = 64;
constexpr ir::Access kRowAccess{.space = Space::kPrivate, .align = 8, .is_unchecked = true};

/// The 32-bit distance of `pointer` from its RootOf.
Value OffsetFromRoot(Builder& b, Value pointer) {
  Value offset = b.U32(0);
  for (Value root = ir::RootOf(pointer); pointer != root; pointer = pointer->operands[0])
    offset = b.Add(offset, b.Resize(pointer->operands[1], 32));
  return offset;
}

/// It is aligned even if the access is not, which a GPU would not forgive.
Value MaskCell(Builder& b, Value masks, Value offset, const Inst* access) {
  return b.PtrAdd(masks, b.Resize(b.And(offset, ~(AlignOf(access) - 1)), 64));
}

}  // namespace

std::string DescribeVariable(const Kernel& kernel, const Variable& variable) {
  if (variable.parameter) return "local " + ArgumentName(kernel, *variable.parameter);
  return VariableName(variable.space == Space::kLocal ? "local" : "private", variable.name);
}

TaintCells::TaintCells(ir::Function& function, Kernel& kernel, const ir::PointsTo& points_to,
                       const Doubts& doubts, Places& places)
    : function_(function),
      kernel_(kernel),
      points_to_(points_to),
      doubts_(doubts),
      places_(places),
      areas_(points_to.class_count()) {
  ir::EmitAtEntry(function, [&](Builder& b) {
    for (ir::PointsTo::Class group = 0; group < areas_.size(); ++group) {
      const Doubts::Memory& memory = doubts.OfClass(group);
      if (memory.doubt == Doubt::kNone || memory.readers.empty()) continue;
      Area& area = areas_[group];
      area.has_masks = memory.doubt == Doubt::kBits;
      area.unit = area.has_masks ? kOriginBytes : memory.unit;
      Value bytes = LayOut(b, group);
      const Variable& first = *points_to.Members(group)[0];
      if (first.space == Space::kLocal) {
        area.space = Space::kGlobal;
        area.start = ReserveLocalCells(b, group);
      } else {
        area.start = b.Address(b.module().NewVariable({.name = "the checks of " + first.name,
                                                       .size = bytes->immediate,
                                                       .align = kFillBytes}));
      }
    }
  });
}

/// Takes at least what LayOut comes to, in the terms that the host can work out.
Value TaintCells::ReserveLocalCells(Builder& b, ir::PointsTo::Class group) {
  const Area& area = areas_[group];
  const uint32_t factor = std::max(kOriginBytes / area.unit, 1U) + (area.has_masks ? 1 : 0);
  uint64_t bytes = 0;
  bool has_arguments = false;
  for (const Variable* variable : points_to_.Members(group)) {
    bytes += (std::min(variable->size, kMaxTrackedBytes) + 2 * kStrayBytes) * factor + kFillBytes;
    has_arguments |= !variable->dynamic_sizes.empty();
  }
  return ReserveForGroup(b, kernel_, bytes, has_arguments ? factor : 0);
}

/// Returns the size of the class's area.
Value TaintCells::LayOut(Builder& b, ir::PointsTo::Class group) {
  Area& area = areas_[group];
  Value start = b.U32(0);
  for (const Variable* variable : points_to_.Members(group)) {
    Value size = b.U32(std::min(variable->size, kMaxTrackedBytes));
    for (const Variable::DynamicSize& part : variable->dynamic_sizes)
      size = b.Add(size, b.Mul(function_.Leaf(Op::kSpecConstant, 32, part.spec_id), part.scale));
    size = b.And(b.Add(size, kStrayBytes - 1), ~(kStrayBytes - 1));
    Value covered = b.Add(size, kStrayBytes);
    Value bytes = b.Mul(b.Binary(Op::kUDiv, covered, area.unit), kOriginBytes);
    if (area.has_masks) bytes = b.Add(bytes, covered);
    bytes = b.And(b.Add(bytes, kFillBytes - 1), ~(kFillBytes - 1));
    Value end = b.Add(start, bytes);
    area.has_vectors |= variable->has_vectors;
    regions_[variable] = {group, size, start, end};
    start = end;
  }
  return start;
}

uint32_t TaintCells::OriginOfRead(const Variable& variable, const Inst* access) {
  if (access->bits == 0) return 0;
  const auto kind = variable.space == Space::kLocal ? CheckedPlace::Kind::kUnsetLocal
                                                    : CheckedPlace::Kind::kUnsetPrivate;
  return OriginAt(places_.Number({.kind = kind,
                                  .location = function_.module.locations[access->location],
                                  .name = DescribeVariable(kernel_, variable)}),
                  variable.has_vectors);
}

TaintCells::Member TaintCells::FindMember(Builder& b, ir::PointsTo::Class group,
                                          const Inst* access) {
  Value pointer = access->operands[0];
  const Inst* root = ir::RootOf(pointer);
  if (root->op == Op::kAddress && regions_.contains(root->variable)) {
    const Region& region = regions_.at(root->variable);
    return {OffsetFromRoot(b, pointer), region.size, region.start,
            b.U32(OriginOfRead(*root->variable, access))};
  }
  return points_to_.Members(group).size() > kMaxComparedVariables
             ? LookUpMember(b, group, access)
             : CompareMembers(b, group, access);
}

TaintCells::Member TaintCells::CompareMembers(Builder& b, ir::PointsTo::Class group,
                                              const Inst* access) {
  Value pointer = access->operands[0];
  // The high word of a pointer names its variable.
  Value high = b.Extract(pointer, 32, 32);
  Member member;
  Value first_byte = nullptr;
  Value is_member = b.Bool(false);
  for (Variable* variable : points_to_.Members(group)) {
    const Region& region = regions_.at(variable);
    Value is_here = b.Eq(high, b.Extract(b.Address(variable), 32, 32));
    const auto choose = [&](Value& chosen, Value own) {
      chosen = chosen == nullptr ? own : b.Select(is_here, own, chosen);
    };
    choose(first_byte, b.Resize(b.Address(variable), 32));
    choose(member.size, region.size);
    choose(member.start, region.start);
    choose(member.origin, b.U32(OriginOfRead(*variable, access)));
    is_member = b.Or(is_member, is_here);
  }
  member.offset = b.Select(is_member, b.Sub(b.Resize(pointer, 32), first_byte), b.U32(~0U));
  return member;
}

TaintCells::Member TaintCells::LookUpMember(Builder& b, ir::PointsTo::Class group,
                                            const Inst* access) {
  const Variable& first = *points_to_.Members(group)[0];
  Area& area = areas_[group];
  if (area.table == nullptr) {
    size_t rows = kSpareRows + 2 * areas_.size();
    for (ir::PointsTo::Class other = 0; other < areas_.size(); ++other)
      rows += points_to_.Members(other).size();
    area.table = b.module().NewVariable(
        {.name = "the checks of " + first.name, .size = rows * kRowBytes, .align = 8});
  }
  Value pointer = access->operands[0];
  Value row = RowOfVariable(b, area.table, kRowBytes, pointer);
  Value offset = b.Sub(pointer, b.Load(row, 64, kRowAccess));
  Value size = b.Load(b.PtrAdd(row, kRowSizeAt), 32, kRowAccess);
  Value start = b.Load(b.PtrAdd(row, kRowStartAt), 32, kRowAccess.At(kRowStartAt));
  // The row of a variable from another class holds nothing.
  Value is_inside = b.ULt(offset, b.Resize(size, 64));
  const Region& fallback = regions_.at(&first);
  const Variable unnamed{.space = first.space, .has_vectors = area.has_vectors};
  return {b.Select(is_inside, b.Resize(offset, 32), b.U32(~0U)),
          b.Select(is_inside, size, fallback.size), b.Select(is_inside, start, fallback.start),
          b.U32(OriginOfRead(unnamed, access))};
}

void TaintCells::FillTables() {
  ir::EmitAtEntry(function_, [&](Builder& b) {
    for (ir::PointsTo::Class group = 0; group < areas_.size(); ++group) {
      Variable* table = areas_[group].table;
      if (table == nullptr) continue;
      LayOut(b, group);  // Again, because this code precedes the first.
      for (Variable* variable : points_to_.Members(group)) {
        Value row = RowOfVariable(b, table, kRowBytes, b.Address(variable));
        b.Store(row, b.Address(variable), kRowAccess);
        b.Store(b.PtrAdd(row, kRowSizeAt), regions_.at(variable).size, kRowAccess);
        b.Store(b.PtrAdd(row, kRowStartAt), regions_.at(variable).start,
                kRowAccess.At(kRowStartAt));
      }
    }
  });
}

TaintCells::Hit TaintCells::Locate(Builder& b, ir::PointsTo::Class group, const Inst* access) {
  const auto [offset, size, start, origin] = FindMember(b, group, access);
  const Area& area = areas_[group];
  Value is_inside = b.ULt(offset, size);
  Value masks = b.PtrAdd(area.start, b.Resize(start, 64));
  Value origins = area.has_masks ? b.PtrAdd(masks, b.Resize(b.Add(size, kStrayBytes), 64)) : masks;
  return {masks, origins, b.Select(is_inside, offset, size), size, is_inside, origin};
}

Value TaintCells::OriginCell(Builder& b, const Area& area, const Hit& hit, Value offset) {
  Value index = b.Resize(b.Binary(Op::kUDiv, offset, area.unit), 64);
  return b.PtrAdd(hit.origins, b.Mul(index, kOriginBytes));
}

Taint TaintCells::Read(Builder& b, const Taints& taints, const Inst* access) {
  Taint result = taints.Clean();
  for (const ir::PointsTo::Class group : doubts_.ClassesOf(access)) {
    const Area& area = areas_[group];
    if (area.start == nullptr) continue;
    const Hit hit = Locate(b, group, access);
    Value mask = nullptr;
    Value first_unset = hit.offset;
    if (area.has_masks) {
      mask = b.Not(b.Load(MaskCell(b, hit.masks, hit.offset, access), access->access_bits,
                          area.access(AlignOf(access))));
      Value low_zeros = reader::CountTrailingZeros(b, mask);
      first_unset = b.Add(hit.offset, b.LShr(b.Resize(low_zeros, 32), 3));
    }
    Value kept = b.Load(OriginCell(b, area, hit, first_unset), 32, area.access());
    Value fresh = b.Or(hit.origin, b.And(first_unset, kOriginOffsetMask));
    Value origin = b.Select(b.Eq(kept, 0), fresh, b.Not(kept));
    const Taint loaded =
        mask != nullptr ? taints.Partial(mask, origin) : Taint{origin, b.Ne(kept, ~0U)};
    // What a stray access reads is the fault of its bounds alone.
    result = taints.Select(hit.is_inside, loaded, result, access->bits);
  }
  return result;
}

void TaintCells::Write(Builder& b, const Taints& taints, const Inst* access, const Taint& taint) {
  for (const ir::PointsTo::Class group : doubts_.ClassesOf(access)) {
    const Area& area = areas_[group];
    if (area.start == nullptr) continue;
    const Hit hit = Locate(b, group, access);
    const auto store_origin = [&](Value offset) {
      b.Store(OriginCell(b, area, hit, offset), b.Not(taint.origin), area.access());
    };
    if (!area.has_masks) {
      store_origin(hit.offset);
      continue;
    }
    const uint32_t align = AlignOf(access);
    b.Store(MaskCell(b, hit.masks, hit.offset, access),
            b.Not(taints.MaskOf(taint, access->access_bits)), area.access(align));
    if (taint.is_clean()) continue;
    // A defined value must leave alone the origin of the bytes beside it.
    Value offset = b.Select(taint.is_unset, hit.offset, hit.spare);
    const uint32_t size = access->access_bits / 8;
    for (uint32_t at = 0; at < size; at += kOriginBytes) store_origin(b.Add(offset, at));
    if (align < std::min(size, kOriginBytes)) store_origin(b.Add(offset, size - 1));
  }
}

void TaintCells::Declare(Builder& b, const Variable* variable) {
  const auto entry = regions_.find(variable);
  if (entry == regions_.end()) return;
  const Region& region = entry->second;
  const Area& area = areas_[region.group];
  const auto fill = [&](Value offset) {
    Value first = b.PtrAdd(area.start, b.Resize(offset, 64));
    for (uint32_t at = 0; at < kFillBytes; at += 4)
      b.Store(b.PtrAdd(first, at), b.U32(0), area.access().At(at));
  };
  if (region.end->immediate - region.start->immediate > kMaxUnrolledFillBytes)
    return b.For(region.start, region.end, b.U32(kFillBytes), fill);
  for (uint64_t at = region.start->immediate; at < region.end->immediate; at += kFillBytes)
    fill(b.U32(at));
}

void TaintCells::LowerDeclarations() {
  ir::Rewrite(function_, [&](Builder& b, Inst* inst) -> Value {
    if (inst->op != Op::kDeclare) return inst;
    Declare(b, inst->operands[0]->variable);
    return nullptr;
  });
}

}  // namespace clprintf2vk::checks

#include "translator/checks/check_alignment.h"

#include <algorithm>
#include <bit>

namespace clprintf2vk::checks {
namespace {

using ir::Builder;
using ir::Op;
using ir::Value;

/// Deeper arithmetic than this is tested as the kernel runs.
constexpr int kFactorDepth = 4;
/// More offsets than a subscript of a real type has.
constexpr int kMaxOffsets = 16;

/// How many low bits of `value` are known to be zero.
uint64_t LowZeros(Value value, int depth = kFactorDepth) {
  if (value->is_constant()) return std::countr_zero(value->immediate);
  if (depth == 0) return 0;
  const auto of = [&](size_t i) { return LowZeros(value->operands[i], depth - 1); };
  switch (value->op) {
    case Op::kShl:
      return of(0) + (value->operands[1]->is_constant() ? value->operands[1]->immediate % 64 : 0);
    case Op::kMul: return of(0) + of(1);
    case Op::kAnd: return std::max(of(0), of(1));
    case Op::kAdd:
    case Op::kSub:
    case Op::kOr: return std::min(of(0), of(1));
    case Op::kSelect: return std::min(of(1), of(2));
    case Op::kZExt:
    case Op::kSExt: return of(0);
    default: return 0;
  }
}

}  // namespace

AlignmentChecker::AlignmentChecker(const ir::Function& function, Kernel& kernel,
                                   const Objects& objects, Stopping& stopping)
    : objects_(objects), stopping_(stopping), places_(kernel), tree_(function) {}

Value AlignmentChecker::Require(Builder& b, const ir::Values& run) {
  Value are_aligned = b.Bool(true);
  for (size_t i = 0; i < run.size(); ++i) {
    const uint64_t distance = i * run[0]->access_bits / 8;
    if (i == 0 || run[i]->align > ir::AlignAt(run[0]->align, distance))
      are_aligned = b.And(are_aligned, RequireOne(b, run[i], run[0]->operands[0], distance));
  }
  return are_aligned;
}

Value AlignmentChecker::RequireOne(Builder& b, const ir::Inst* access, Value start,
                                   uint64_t distance) {
  Value pointer = start;
  Value base = objects_.BaseOf(pointer);
  uint32_t align = access->align;
  // Where the variable is not known, the test must make do with the pointer's own low bits.
  if (base->op != Op::kAddress)
    align = std::min(align, objects_.PlacedAlign(pointer, access->space));
  if (align == 1) return b.Bool(true);

  // Offsets that are multiples of the alignment change nothing, so many accesses share one test.
  uint64_t excess = distance % align;
  for (int i = 0; i < kMaxOffsets && pointer->op == Op::kPtrAdd; ++i) {
    Value offset = pointer->operands[1];
    if (offset->is_constant()) {
      excess = (excess + offset->immediate) % align;
    } else if (LowZeros(offset) < static_cast<uint64_t>(std::countr_zero(align))) {
      break;
    }
    pointer = pointer->operands[0];
  }
  auto& [block, is_aligned] = tests_[{pointer->id, excess, align}];
  if (block != nullptr && tree_.Dominates(block, b.block())) return is_aligned;
  block = b.block();
  Value offset = base->op == Op::kAddress ? b.Sub(pointer, base) : pointer;
  is_aligned = b.Eq(b.And(b.Add(b.Resize(offset, 32), excess), align - 1), 0);
  if (is_aligned->is(1)) return is_aligned;
  const bool writes = access->operands.size() > 1;
  const uint32_t place = places_.Number(
      {.kind = writes ? CheckedPlace::Kind::kMisalignedWrite : CheckedPlace::Kind::kMisalignedRead,
       .location = b.module().locations[access->location],
       .align = access->align});
  stopping_.RequireAt(b, is_aligned, place, b.PtrAdd(start, distance));
  return is_aligned;
}

}  // namespace clprintf2vk::checks

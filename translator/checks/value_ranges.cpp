#include "translator/checks/value_ranges.h"

#include <algorithm>
#include <bit>

namespace clprintf2vk::checks {
namespace {

using ir::Op;
using ir::Range;
using ir::Value;

/// More offsets than a subscript of a real type has.
constexpr int kMaxOffsets = 16;

Range Anything(unsigned bits) { return {0, ir::Mask(bits)}; }

/// The sum may wrap, as adding a negative constant does, if all of it wraps alike.
Range Sum(Range a, Range b, unsigned bits) {
  const uint64_t low = (a.low + b.low) & ir::Mask(bits);
  const uint64_t room = ir::Mask(bits) - low;
  const uint64_t width_a = a.high - a.low;
  const uint64_t width_b = b.high - b.low;
  if (width_a > room || width_b > room - width_a) return Anything(bits);
  return {low, low + width_a + width_b};
}

Range Product(Range a, Range b, unsigned bits) {
  if (b.high != 0 && a.high > ir::Mask(bits) / b.high) return Anything(bits);
  return {a.low * b.low, a.high * b.high};
}

}  // namespace

ValueRanges::ValueRanges(const ir::Function& function) : ranges_(function.inst_count()) {
  const ir::LoopForest loops(function);
  for (const ir::LoopFacts& facts : ir::FindLoopFacts(function, loops)) {
    if (facts.short_count) ranges_[facts.short_count->phi->id] = facts.short_count->values;
  }
  function.ForEachInst([&](const ir::Inst* inst) {
    if (ir::IsArithmetic(inst->op)) ranges_[inst->id] = Compute(inst);
  });
}

Range ValueRanges::Of(Value value) const {
  if (value->is_constant()) return {value->immediate, value->immediate};
  return ranges_[value->id].value_or(Anything(value->bits));
}

Range ValueRanges::OfOffset(Value pointer, Value base) const {
  Range offset;
  for (int i = 0; i < kMaxOffsets && pointer->op == Op::kPtrAdd; ++i) {
    offset = Sum(offset, Of(pointer->operands[1]), 64);
    pointer = pointer->operands[0];
  }
  return pointer == base ? offset : Anything(64);
}

Range ValueRanges::Compute(const ir::Inst* inst) const {
  const unsigned bits = inst->bits;
  const Range a = Of(inst->operands.front());
  const Range b = Of(inst->operands.back());
  const bool is_positive = a.high < ir::SignBit(inst->operands[0]->bits);
  const bool has_fixed_shift = b.low == b.high && b.low < bits;
  const bool has_positive_divisor = b.low > 0 && b.high < ir::SignBit(bits);
  const auto if_so = [&](bool holds, Range range) { return holds ? range : Anything(bits); };
  switch (inst->op) {
    case Op::kAdd: return Sum(a, b, bits);
    case Op::kSub: return if_so(a.low >= b.high, {a.low - b.high, a.high - b.low});
    case Op::kMul: return Product(a, b, bits);
    case Op::kShl: {
      const uint64_t factor = uint64_t{1} << (b.low % 64);
      return if_so(has_fixed_shift, Product(a, {factor, factor}, bits));
    }
    case Op::kLShr:
    case Op::kAShr:
      return if_so(has_fixed_shift && (inst->op == Op::kLShr || is_positive),
                   {a.low >> (b.low % 64), a.high >> (b.low % 64)});
    case Op::kAnd: return {0, std::min(a.high, b.high)};
    case Op::kOr:
    case Op::kXor: return {0, ir::Mask(std::bit_width(a.high | b.high))};
    case Op::kURem: return if_so(b.low > 0, {0, b.high - 1});
    case Op::kSRem: return if_so(is_positive && has_positive_divisor, {0, b.high - 1});
    case Op::kZExt: return a;
    case Op::kSExt: return if_so(is_positive, a);
    case Op::kExtract: return if_so(inst->immediate == 0 && a.high <= ir::Mask(bits), a);
    case Op::kSelect: {
      const Range first = Of(inst->operands[1]);
      return {std::min(first.low, b.low), std::max(first.high, b.high)};
    }
    default: return Anything(bits);
  }
}

}  // namespace clprintf2vk::checks

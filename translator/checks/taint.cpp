#include "translator/checks/taint.h"

#include "translator/checks/origin.h"

namespace clprintf2vk::checks {

using ir::Inst;
using ir::Op;
using ir::Value;

Taint Taints::WholeIf(Value condition, Value origin) const {
  return {b_.Select(condition, origin, b_.U32(0)), condition};
}

Taint Taints::Partial(Value mask, Value origin) const {
  Taint taint = WholeIf(b_.Ne(mask, 0), origin);
  if (mask->bits > 1 && !taint.is_clean()) taint.mask = mask;
  return taint;
}

Taint Taints::Narrowed(const Taint& from, Value mask) const {
  Taint taint = Partial(mask, from.origin);
  if (taint.is_unset == from.is_unset) taint.origin = from.origin;
  return taint;
}

Value Taints::MaskOf(const Taint& taint, unsigned bits) const {
  return taint.mask != nullptr ? taint.mask : b_.Resize(taint.is_unset, bits, true);
}

Taint Taints::Merge(const Taint& first, const Taint& second) const {
  if (second.is_clean() || first.is_unset == second.is_unset) return {first.origin, first.is_unset};
  if (first.is_clean()) return {second.origin, second.is_unset};
  return {b_.Select(first.is_unset, first.origin, second.origin),
          b_.Or(first.is_unset, second.is_unset)};
}

Taint Taints::Select(Value condition, const Taint& x, const Taint& y, unsigned bits) const {
  Taint taint{b_.Select(condition, x.origin, y.origin),
              b_.Select(condition, x.is_unset, y.is_unset)};
  if (x.mask != nullptr || y.mask != nullptr) {
    Value first = MaskOf(x, bits);
    taint.mask = b_.Select(condition, first, MaskOf(y, bits));
  }
  return taint;
}

Taint Taints::Concat(const Taint& low, unsigned low_bits, const Taint& high,
                     unsigned high_bits) const {
  Taint taint = Merge(low, high);
  Value low_mask = MaskOf(low, low_bits);
  taint.mask = b_.Concat(low_mask, MaskOf(high, high_bits));
  return taint;
}

Taint Taints::Computed(Taint taint) const {
  if (tells_lanes_) taint.origin = b_.And(taint.origin, ~kOriginLane);
  return taint;
}

/// What optimizers make of a masked merge is x ^ ((x ^ y) & z). That holds nothing
/// of x where z is set. Returns null for any other kXor.
Value Taints::MaskOfBlend(const Inst* inst, const Lookup& of) const {
  const auto beside = [](const Inst* pair, Value one) {
    return pair->operands[0] == one   ? pair->operands[1]
           : pair->operands[1] == one ? pair->operands[0]
                                      : nullptr;
  };
  for (Value x : inst->operands) {
    Value masked = beside(inst, x);
    if (masked->op != Op::kAnd) continue;
    for (Value difference : masked->operands) {
      Value y = difference->op == Op::kXor ? beside(difference, x) : nullptr;
      if (y == nullptr) continue;
      Value z = beside(masked, difference);
      Value of_x = b_.And(MaskOf(of(x), x->bits), b_.Not(z));
      Value of_y = b_.And(MaskOf(of(y), y->bits), z);
      return b_.Or(b_.Or(of_x, of_y), MaskOf(of(z), z->bits));
    }
  }
  return nullptr;
}

/// A comparison is defined if the undefined bits cannot change it.
Taint Taints::OfCompare(Op op, Operand x, Operand y) const {
  const Taint either = Merge(x.taint, y.taint);
  if (x.taint.mask == nullptr && y.taint.mask == nullptr) return either;
  if (op == Op::kEq || op == Op::kNe) {
    Value of_x = MaskOf(x);
    Value defined = b_.Not(b_.Or(of_x, MaskOf(y)));
    Value may_be_equal = b_.Eq(b_.And(b_.Xor(x.value, y.value), defined), 0);
    return WholeIf(b_.And(either.is_unset, may_be_equal), either.origin);
  }
  if (op == Op::kSLt || op == Op::kSLe) {
    for (Operand* side : {&x, &y}) side->value = b_.Xor(side->value, ir::SignBit(x.value->bits));
    op = op == Op::kSLt ? Op::kULt : Op::kULe;
  }
  const Value bounds[] = {Lowest(x), Highest(x), Lowest(y), Highest(y)};
  Value may_hold = b_.Binary(op, bounds[0], bounds[3]);
  return WholeIf(b_.Xor(may_hold, b_.Binary(op, bounds[1], bounds[2])), either.origin);
}

Taint Taints::OfBinary(const Inst* inst, Operand x, Operand y, const Lookup& of) const {
  const Op op = inst->op;
  const Taint either = Merge(x.taint, y.taint);
  const bool has_masks = x.taint.mask != nullptr || y.taint.mask != nullptr;
  Value of_x = MaskOf(x);
  Value of_y = MaskOf(y);
  Value of_either = b_.Or(of_x, of_y);
  switch (op) {
    case Op::kAnd:
    case Op::kOr: {
      // A defined bit of one operand can settle the result's bit alone.
      const auto leaves_open = [&](const Operand& side) {
        return op == Op::kAnd ? Highest(side) : b_.Not(Lowest(side));
      };
      Value through_y = b_.And(of_x, leaves_open(y));
      return Narrowed(either, b_.Or(through_y, b_.And(of_y, leaves_open(x))));
    }
    case Op::kXor: {
      if (!has_masks) return either;
      Value blend = MaskOfBlend(inst, of);
      return Narrowed(either, blend != nullptr ? blend : of_either);
    }
    case Op::kShl:
    case Op::kLShr:
    case Op::kAShr: {
      const Taint shifted = Narrowed(x.taint, b_.Binary(op, of_x, y.value));
      return Select(y.taint.is_unset, {y.taint.origin, y.taint.is_unset}, shifted, inst->bits);
    }
    case Op::kAdd:
    case Op::kSub: {
      if (!has_masks) return either;
      // A carry is undefined where the smallest and the largest result differ.
      const Value bounds[] = {Lowest(x), Highest(x), Lowest(y), Highest(y)};
      Value least = b_.Binary(op, bounds[0], bounds[op == Op::kAdd ? 2 : 3]);
      Value most = b_.Binary(op, bounds[1], bounds[op == Op::kAdd ? 3 : 2]);
      return {either.origin, either.is_unset, b_.Or(of_either, b_.Xor(least, most))};
    }
    case Op::kMul: {
      Value x_counts = b_.Ne(Highest(x), 0);
      Value both_count = b_.And(x_counts, b_.Ne(Highest(y), 0));
      const Taint product{either.origin, either.is_unset,
                          has_masks ? b_.Or(of_either, b_.Negate(of_either)) : nullptr};
      const auto is_factor = [](Value value) { return value->is_constant() && !value->is(0); };
      return is_factor(y.value) ? product : Select(both_count, product, Clean(), inst->bits);
    }
    default: return either;
  }
}

Taint Taints::Propagate(const Inst* inst, const Lookup& of) const {
  const auto operand = [&](size_t i) { return Operand{inst->operands[i], of(inst->operands[i])}; };
  const Operand x = operand(0);
  if (ir::IsIntegerCompare(inst->op)) return Computed(OfCompare(inst->op, x, operand(1)));
  if (ir::IsIntegerBinary(inst->op)) return Computed(OfBinary(inst, x, operand(1), of));
  switch (inst->op) {
    case Op::kSelect: {
      const Taint chosen = Select(x.value, operand(1).taint, operand(2).taint, inst->bits);
      return x.taint.is_clean() ? chosen
                                : Select(x.taint.is_unset, Computed(x.taint), chosen, inst->bits);
    }
    case Op::kConcat: {
      const Operand y = operand(1);
      return Concat(x.taint, x.value->bits, y.taint, y.value->bits);
    }
    case Op::kSExt:
    case Op::kExtract:
    case Op::kBitReverse:
      if (x.taint.mask == nullptr) return x.taint;
      [[fallthrough]];
    case Op::kZExt:
      return Narrowed(x.taint, b_.Emit(inst->op, inst->bits, {MaskOf(x)}, inst->immediate));
    case Op::kToAddress:
    case Op::kToPointer: return {x.taint.origin, x.taint.is_unset};
    default: break;
  }
  Taint any = Clean();
  for (Value value : inst->operands) any = Merge(any, of(value));
  return Computed(any);
}

}  // namespace clprintf2vk::checks

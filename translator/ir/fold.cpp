#include "translator/ir/fold.h"

#include <algorithm>
#include <bit>

#include "clprintf2vk/pointer.h"

namespace clprintf2vk::ir {
namespace {

/// Looking through more arithmetic than this for a cheaper 32-bit form rarely finds one.
constexpr int kNarrowingDepth = 5;
/// More offsets than any type can nest, but not every step of a pointer that walks an array.
constexpr int kRootDepth = 200;

/// No value where the result is undefined, which is then left to the device.
std::optional<uint64_t> Evaluate(Op op, unsigned bits, uint64_t a, uint64_t b) {
  const int64_t signed_a = Signed(a, bits);
  const int64_t signed_b = Signed(b, bits);
  if ((IsDivision(op) && b == 0) || (IsShift(op) && b >= bits)) return std::nullopt;
  switch (op) {
    case Op::kAdd:
    case Op::kPtrAdd: return a + b;
    case Op::kSub: return a - b;
    case Op::kMul: return a * b;
    case Op::kUDiv: return a / b;
    case Op::kURem: return a % b;
    case Op::kSDiv: return signed_b == -1 ? 0 - a : static_cast<uint64_t>(signed_a / signed_b);
    case Op::kSRem: return signed_b == -1 ? 0 : static_cast<uint64_t>(signed_a % signed_b);
    case Op::kAnd: return a & b;
    case Op::kOr: return a | b;
    case Op::kXor: return a ^ b;
    case Op::kShl: return a << b;
    case Op::kLShr: return a >> b;
    case Op::kAShr: return static_cast<uint64_t>(signed_a >> b);
    case Op::kEq: return a == b;
    case Op::kNe: return a != b;
    case Op::kULt: return a < b;
    case Op::kULe: return a <= b;
    case Op::kSLt: return signed_a < signed_b;
    case Op::kSLe: return signed_a <= signed_b;
    default: return std::nullopt;
  }
}

/// `value` is `op` of something and a constant.
bool HasConstant(Value value, Op op) {
  return value->op == op && value->operands[1]->is_constant();
}

bool IsChoiceOfConstants(Value value) {
  return value->op == Op::kSelect && value->operands[1]->is_constant() &&
         value->operands[2]->is_constant();
}

/// Whether two pointers are known to be equal or known to differ.
std::optional<bool> SameAddress(Value a, Value b) {
  const std::optional<StaticAddress> first = AsStaticAddress(a);
  const std::optional<StaticAddress> second = AsStaticAddress(b);
  if (first && second && first->variable == second->variable)
    return first->offset == second->offset;
  const auto is_inside = [](const auto& address) { return address && address->Holds(1); };
  if ((is_inside(first) || a->is(0)) && (is_inside(second) || b->is(0))) return a == b;
  return std::nullopt;
}

Value FoldAddresses(Builder& b, Op op, Value x, Value y) {
  if (op == Op::kEq || op == Op::kNe) {
    const bool wants_same = op == Op::kEq;
    if (const auto same = SameAddress(x, y)) return b.Bool(*same == wants_same);
    if (x->op != Op::kSelect) return nullptr;
    const auto first = SameAddress(x->operands[1], y);
    const auto second = SameAddress(x->operands[2], y);
    if (!first || !second) return nullptr;
    return b.Select(x->operands[0], b.Bool(*first == wants_same), b.Bool(*second == wants_same));
  }
  const std::optional<StaticAddress> first = AsStaticAddress(x);
  if (!first) return nullptr;
  if (op == Op::kAdd && y->is_constant()) return b.PtrAdd(x, y);
  if (op == Op::kLShr && y->is(kPointerTagShift) && first->variable->space != Space::kGlobal) {
    return b.U64(first->variable->space == Space::kLocal ? kLocalTag : kPrivateTag);
  }
  const std::optional<StaticAddress> second = AsStaticAddress(y);
  if (op == Op::kSub && second && second->variable == first->variable) {
    return b.U64(first->offset - second->offset);
  }
  return nullptr;
}

Value FoldWithConstant(Builder& b, Op op, Value x, Value y) {
  const uint64_t k = y->immediate;
  const unsigned bits = x->bits;
  const bool all_ones = k == Mask(bits);
  if (IsChoiceOfConstants(x)) {
    const auto first = Evaluate(op, bits, x->operands[1]->immediate, k);
    const auto second = Evaluate(op, bits, x->operands[2]->immediate, k);
    const unsigned result_bits = IsIntegerCompare(op) ? 1 : bits;
    if (first && second) {
      return b.Select(x->operands[0], b.Const(result_bits, *first), b.Const(result_bits, *second));
    }
  }
  const bool regroups = op == Op::kPtrAdd || (IsCommutative(op) && !IsIntegerCompare(op));
  if (regroups && HasConstant(x, op)) {
    return b.Binary(op, x->operands[0], b.Binary(op, x->operands[1], y));
  }
  // The high word alone is cheaper to shift. quirks/split_wide_shifts.h counts on this too.
  const bool shifts_down = op == Op::kLShr || (op == Op::kAShr && x->op != Op::kShl);
  if (shifts_down && bits == 64 && k >= 32 && k < 64) {
    return b.Resize(b.Binary(op, b.Extract(x, 32, 32), k - 32), 64, op == Op::kAShr);
  }
  switch (op) {
    case Op::kSub: return b.Add(x, 0 - k);
    case Op::kMul:
      if (k == 0) return y;
      return std::has_single_bit(k) ? b.Shl(x, std::countr_zero(k)) : nullptr;
    case Op::kUDiv: return std::has_single_bit(k) ? b.LShr(x, std::countr_zero(k)) : nullptr;
    case Op::kURem: return std::has_single_bit(k) ? b.And(x, k - 1) : nullptr;
    case Op::kSDiv: return k == 1 ? x : nullptr;
    case Op::kAnd:
      if (k == 0) return y;
      if (all_ones) return x;
      return bits == 64 && k == Mask(32) ? b.Resize(b.Resize(x, 32), 64) : nullptr;
    case Op::kOr: return all_ones ? y : k == 0 ? x : nullptr;
    case Op::kAShr:
      // LLVM spells "sign-extend the low half, then scale" this way.
      if (bits == 64 && k > 0 && k <= 32 && x->op == Op::kShl && x->operands[1]->is(32)) {
        return b.Shl(b.Resize(b.Resize(x->operands[0], 32), 64, true), 32 - k);
      }
      [[fallthrough]];
    case Op::kAdd:
    case Op::kPtrAdd:
    case Op::kXor:
    case Op::kShl:
    case Op::kLShr: return k == 0 ? x : nullptr;
    case Op::kEq:
    case Op::kNe:
      if (bits != 1) return nullptr;
      return (k == 1) == (op == Op::kEq) ? x : b.Not(x);
    default: return nullptr;
  }
}

Value FoldBinary(Builder& b, const Inst& model, Value x, Value y) {
  const Op op = model.op;
  if (x->is_constant() && y->is_constant()) {
    const auto result = Evaluate(op, x->bits, x->immediate, y->immediate);
    return result ? b.Const(model.bits, *result) : nullptr;
  }
  if (x->is_constant() && IsCommutative(op)) return b.Binary(op, y, x);
  // An offset from a constant is how LLVM turns an integer back into a pointer.
  if (x->is_constant() && op == Op::kPtrAdd) return b.Add(y, x);
  if (x == y) {
    if (op == Op::kAnd || op == Op::kOr) return x;
    if (op == Op::kSub || op == Op::kXor || IsIntegerCompare(op)) {
      return b.Const(model.bits, *Evaluate(op, x->bits, 0, 0));
    }
  }
  if (x->bits == 64) {
    if (Value folded = FoldAddresses(b, op, x, y)) return folded;
  }
  if (IsIntegerCompare(op) && x->op == Op::kZExt && y->op == Op::kZExt &&
      x->operands[0]->bits == 32 && y->operands[0]->bits == 32 && op != Op::kSLt &&
      op != Op::kSLe) {
    return b.Binary(op, x->operands[0], y->operands[0]);
  }
  return y->is_constant() ? FoldWithConstant(b, op, x, y) : nullptr;
}

Value FoldSelect(Builder& b, Value condition, Value x, Value y) {
  if (condition->is_constant()) return condition->is(1) ? x : y;
  if (x == y) return x;
  if (condition->op == Op::kXor && condition->operands[1]->is(1)) {
    return b.Select(condition->operands[0], y, x);
  }
  if (x->bits != 1) return nullptr;
  if (x->is_constant()) return x->is(1) ? b.Or(condition, y) : b.And(b.Not(condition), y);
  if (y->is_constant()) return y->is(0) ? b.And(condition, x) : b.Or(b.Not(condition), x);
  return nullptr;
}

Value FoldExtension(Builder& b, const Inst& model, Value x) {
  const bool is_signed = model.op == Op::kSExt;
  if (x->is_constant()) {
    return b.Const(model.bits, is_signed ? Signed(x->immediate, x->bits) : x->immediate);
  }
  if (x->bits == 1) {
    return b.Select(x, b.Const(model.bits, is_signed ? ~uint64_t{0} : 1), b.Const(model.bits, 0));
  }
  if (IsChoiceOfConstants(x)) {
    Value first = b.Resize(x->operands[1], model.bits, is_signed);
    return b.Select(x->operands[0], first, b.Resize(x->operands[2], model.bits, is_signed));
  }
  if (x->op == Op::kZExt || x->op == model.op) return b.Emit(x->op, model.bits, {x->operands[0]});
  return nullptr;
}

/// Whether the low word of `value` is 32-bit arithmetic on words that already exist.
bool HasCheapLowWord(Value value, int depth) {
  switch (value->op) {
    case Op::kConstant:
    case Op::kZExt:
    case Op::kSExt: return true;
    case Op::kConcat: return value->operands[0]->bits == 32;
    case Op::kShl:
      if (!value->operands[1]->is_constant() || value->operands[1]->immediate >= 32) return false;
      [[fallthrough]];
    case Op::kAdd:
    case Op::kSub:
    case Op::kMul:
    case Op::kAnd:
    case Op::kOr:
    case Op::kXor:
      return depth > 0 && HasCheapLowWord(value->operands[0], depth - 1) &&
             HasCheapLowWord(value->operands[1], depth - 1);
    default: return false;
  }
}

Value FoldExtract(Builder& b, Value x, unsigned shift, unsigned bits) {
  if (bits == x->bits) return x;
  if (x->is_constant()) return b.Const(bits, x->immediate >> shift);
  if (bits == 1) return b.Ne(b.And(x, uint64_t{1} << shift), 0);
  if (IsChoiceOfConstants(x)) {
    Value first = b.Extract(x->operands[1], shift, bits);
    return b.Select(x->operands[0], first, b.Extract(x->operands[2], shift, bits));
  }
  if (x->op == Op::kExtract) return b.Extract(x->operands[0], shift + x->immediate, bits);
  if (x->op == Op::kConcat || x->op == Op::kZExt || x->op == Op::kSExt) {
    Value low = x->operands[0];
    if (shift + bits <= low->bits) return b.Extract(low, shift, bits);
    if (x->op == Op::kConcat) {
      return shift >= low->bits ? b.Extract(x->operands[1], shift - low->bits, bits) : nullptr;
    }
    if (shift == 0) return b.Emit(x->op, bits, {low});
    return x->op == Op::kZExt && shift >= low->bits ? b.Const(bits, 0) : nullptr;
  }
  if (shift == 0 && bits == 32 && HasCheapLowWord(x, kNarrowingDepth)) {
    Value first = b.Resize(x->operands[0], 32);
    return b.Binary(x->op, first, b.Resize(x->operands[1], 32));
  }
  return nullptr;
}

Value FoldConcat(Builder& b, Value low, Value high) {
  const unsigned bits = low->bits + high->bits;
  if (low->is_constant() && high->is_constant()) {
    return b.Const(bits, low->immediate | high->immediate << low->bits);
  }
  if (high->is(0)) return b.Resize(low, bits);
  if (low->op == Op::kExtract && high->op == Op::kExtract &&
      low->operands[0] == high->operands[0] && high->immediate == low->immediate + low->bits) {
    return b.Extract(low->operands[0], low->immediate, bits);
  }
  return nullptr;
}

Value FoldToAddress(Builder& b, Value pointer) {
  if (pointer->is(0)) return b.Const(b.module().pointer_bits, 0);
  return pointer->op == Op::kToPointer ? pointer->operands[0] : nullptr;
}

Value FoldToPointer(Builder& b, Value address) {
  const auto known = [&](Value x) {
    return x->op == Op::kToAddress ? x->operands[0] : x->is(0) ? b.U64(0) : nullptr;
  };
  if (address->op != Op::kSelect) return known(address);
  Value first = known(address->operands[1]);
  Value second = known(address->operands[2]);
  return first != nullptr && second != nullptr ? b.Select(address->operands[0], first, second)
                                               : nullptr;
}

Value FoldLoad(Builder& b, const Inst& model, Value pointer) {
  const std::optional<StaticAddress> address = AsStaticAddress(pointer);
  if (!address || !address->variable->is_constant ||
      MustReportAlignment(b.module(), model, *address))
    return nullptr;
  return ReadInitializer(b, *address, model.bits);
}

}  // namespace

Value Fold(Builder& builder, const Inst& model, std::span<const Value> operands) {
  if (IsIntegerBinary(model.op) || IsIntegerCompare(model.op)) {
    return FoldBinary(builder, model, operands[0], operands[1]);
  }
  switch (model.op) {
    case Op::kSelect: return FoldSelect(builder, operands[0], operands[1], operands[2]);
    case Op::kZExt:
    case Op::kSExt: return FoldExtension(builder, model, operands[0]);
    case Op::kExtract: return FoldExtract(builder, operands[0], model.immediate, model.bits);
    case Op::kConcat: return FoldConcat(builder, operands[0], operands[1]);
    case Op::kToAddress: return FoldToAddress(builder, operands[0]);
    case Op::kToPointer: return FoldToPointer(builder, operands[0]);
    case Op::kLaneIndex:
      return operands[0]->is_constant() && operands[0]->immediate < model.immediate ? operands[0]
                                                                                    : nullptr;
    case Op::kLoad: return FoldLoad(builder, model, operands[0]);
    case Op::kFence: return operands[0]->is(0) ? operands[0] : nullptr;
    default: return nullptr;
  }
}

std::optional<StaticAddress> AsStaticAddress(Value pointer) {
  if (pointer->op == Op::kAddress) return StaticAddress{pointer->variable, 0};
  if (HasConstant(pointer, Op::kPtrAdd) && pointer->operands[0]->op == Op::kAddress) {
    return StaticAddress{pointer->operands[0]->variable, pointer->operands[1]->immediate};
  }
  return std::nullopt;
}

bool MustReportAlignment(const Module& module, const Inst& access, StaticAddress address) {
  return module.tracks_unset && address.offset % access.align != 0;
}

Value RootOf(Value pointer) {
  for (int steps = 0; steps < kRootDepth && pointer->op == Op::kPtrAdd; ++steps) {
    pointer = pointer->operands[0];
  }
  return pointer;
}

Value ReadInitializer(Builder& builder, StaticAddress address, unsigned bits) {
  const auto& [variable, offset] = address;
  const unsigned size = bits / 8;
  if (!address.Holds(size)) return nullptr;
  const unsigned pointer_size = builder.module().pointer_bits / 8;
  const auto relocation =
      variable->relocations.lower_bound(offset < pointer_size ? 0 : offset - pointer_size + 1);
  if (relocation != variable->relocations.end() && relocation->first < offset + size) {
    if (relocation->first != offset || size != pointer_size) return nullptr;
    Value pointer = builder.PtrAdd(builder.Address(relocation->second.target),
                                   static_cast<uint64_t>(relocation->second.addend));
    return builder.module().maps_addresses() ? builder.ToAddress(pointer) : pointer;
  }
  uint64_t value = 0;
  for (unsigned i = 0; i < size && offset + i < variable->initializer.size(); ++i) {
    value |= uint64_t{variable->initializer[offset + i]} << (8 * i);
  }
  return builder.Const(bits, value);
}

bool WriteInitializer(StaticAddress address, Value value) {
  const auto& [variable, offset] = address;
  if (value->op == Op::kToAddress || value->op == Op::kToPointer) value = value->operands[0];
  if (const std::optional<StaticAddress> target = AsStaticAddress(value)) {
    if (target->variable->space != Space::kGlobal) return false;
    variable->relocations[offset] = {target->variable, static_cast<int64_t>(target->offset)};
    return true;
  }
  if (!value->is_constant()) return false;
  const unsigned size = (std::bit_width(value->immediate) + 7) / 8;
  if (size != 0 && variable->initializer.size() < offset + size) {
    variable->initializer.resize(offset + size);
  }
  for (unsigned i = 0; i < size; ++i) {
    variable->initializer[offset + i] = static_cast<uint8_t>(value->immediate >> (8 * i));
  }
  return true;
}

}  // namespace clprintf2vk::ir

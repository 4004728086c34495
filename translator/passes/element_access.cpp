#include "translator/passes/element_access.h"

#include <algorithm>

namespace clprintf2vk {
namespace {

using ir::Builder;
using ir::Op;
using ir::Value;
using ir::Values;
using Atomic = spv::Op;

class ElementAccess {
 public:
  ElementAccess(Builder& builder, const ir::Inst& access, const Element& element, Value shift,
                Value value)
      : b_(builder),
        access_(access),
        element_(element),
        shift_(shift != nullptr ? b_.Resize(shift, element.bits) : b_.Const(element.bits, 0)),
        operands_(access.operands.begin() + 1, access.operands.end()),
        bits_(std::min<unsigned>(access.access_bits, element.bits)),
        operation_(access.op == Op::kAtomic ? static_cast<Atomic>(access.immediate)
                   : access.op == Op::kLoad ? Atomic::OpAtomicLoad
                                            : Atomic::OpAtomicStore) {
    if (value != nullptr) operands_ = {value};
  }

  Value Run() {
    const bool is_whole = bits_ == element_.bits;
    const bool is_private = element_.space == ir::Space::kPrivate;
    if (is_whole && (access_.op != Op::kAtomic || !is_private)) {
      return Emit(access_.op, access_.op == Op::kAtomic ? operation_ : Atomic::OpNop, operands_);
    }
    Value old = is_private ? Unshared() : Shared();
    return operation_ == Atomic::OpAtomicStore ? nullptr : Part(old);
  }

 private:
  Value Emit(Op op, Atomic atomic, Values operands) {
    const bool has_result = op != Op::kStore && atomic != Atomic::OpAtomicStore;
    operands.insert(operands.begin(), element_.where);
    Value result =
        b_.Emit({.op = op,
                 .bits = static_cast<uint8_t>(has_result ? element_.bits : 0),
                 .access_bits = static_cast<uint8_t>(element_.bits),
                 .space = element_.space,
                 .is_volatile = access_.is_volatile && element_.space != ir::Space::kPrivate,
                 .is_invariant = access_.is_invariant,
                 .align = element_.array == nullptr && bits_ == element_.bits ? access_.align
                                                                              : element_.bits / 8,
                 .immediate = static_cast<uint64_t>(atomic),
                 .variable = element_.array},
                operands);
    return has_result ? result : nullptr;
  }

  Value Part(Value whole) { return b_.Resize(b_.LShr(whole, shift_), bits_); }
  Value InPlace(Value part) { return b_.Shl(b_.Resize(part, element_.bits), shift_); }
  Value Others() { return b_.Not(InPlace(b_.Const(bits_, ~uint64_t{0}))); }
  Value Updated(Value whole) { return b_.Or(b_.And(whole, Others()), InPlace(Apply(Part(whole)))); }

  Value Apply(Value old) {
    Value x = operands_[0];
    switch (operation_) {
      case Atomic::OpAtomicIAdd: return b_.Add(old, x);
      case Atomic::OpAtomicSMin:
      case Atomic::OpAtomicUMin: return b_.Min(operation_ == Atomic::OpAtomicSMin, old, x);
      case Atomic::OpAtomicSMax:
      case Atomic::OpAtomicUMax: return b_.Max(operation_ == Atomic::OpAtomicSMax, old, x);
      case Atomic::OpAtomicAnd: return b_.And(old, x);
      case Atomic::OpAtomicOr: return b_.Or(old, x);
      case Atomic::OpAtomicXor: return b_.Xor(old, x);
      case Atomic::OpAtomicCompareExchange: return b_.Select(b_.Eq(old, operands_[1]), x, old);
      default: return x;
    }
  }

  Value Unshared() {
    Value old = Emit(Op::kLoad, Atomic::OpNop, {});
    if (operation_ != Atomic::OpAtomicLoad) Emit(Op::kStore, Atomic::OpNop, {Updated(old)});
    return old;
  }

  Value Shared() {
    if (access_.op == Op::kStore) {
      // Nobody may read these bits in between, so two atomics do, with no loop.
      Emit(Op::kAtomic, Atomic::OpAtomicAnd, {Others()});
      return Emit(Op::kAtomic, Atomic::OpAtomicOr, {InPlace(operands_[0])});
    }
    const bool is_read_only = element_.array != nullptr && element_.array->descriptor &&
                              element_.array->descriptor->is_read_only();
    Value first = is_read_only ? Emit(Op::kLoad, Atomic::OpNop, {})
                               : Emit(Op::kAtomic, Atomic::OpAtomicLoad, {});
    if (operation_ == Atomic::OpAtomicLoad) return first;
    return b_.DoWhile({first}, [&](Values& seen) {
      Value expected = seen[0];
      seen[0] = Emit(Op::kAtomic, Atomic::OpAtomicCompareExchange, {Updated(expected), expected});
      return b_.Ne(seen[0], expected);
    })[0];
  }

  Builder& b_;
  const ir::Inst& access_;
  const Element& element_;
  Value shift_;
  Values operands_;
  unsigned bits_;
  Atomic operation_;
};

}  // namespace

Value AccessElement(Builder& builder, const ir::Inst& access, const Element& element, Value shift,
                    Value value) {
  return ElementAccess(builder, access, element, shift, value).Run();
}

}  // namespace clprintf2vk

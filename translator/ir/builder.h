#pragma once

#include <functional>
#include <initializer_list>

#include "translator/ir/module.h"

namespace clprintf2vk::ir {

/// The semantics of a barrier that orders both spaces.
inline constexpr uint32_t kLocalAndGlobal =
    static_cast<uint32_t>(spv::MemorySemanticsMask::WorkgroupMemory) |
    static_cast<uint32_t>(spv::MemorySemanticsMask::CrossWorkgroupMemory);

/// How memory is reached.
struct Access {
  Space space = Space::kGeneric;
  uint32_t align = 1;
  bool is_volatile = false;
  bool is_unchecked = false;
  Content content = Content::kNumber;

  static Access Of(const Inst* inst) {
    return {inst->space, inst->align, inst->is_volatile, inst->is_unchecked, inst->content};
  }
  Access At(uint64_t offset) const {
    return {space, AlignAt(align, offset), is_volatile, is_unchecked, content};
  }
};

/// Appends instructions to a block. What can be folded (see fold.h) is, so any of these calls may
/// return an existing value.
class Builder {
 public:
  explicit Builder(Function& function) : function_(function) {}

  Function& function() const { return function_; }
  Module& module() const { return function_.module; }
  Block* block() const { return block_; }
  void set_block(Block* block) { block_ = block; }
  /// Adds `block` to the function and continues there.
  void Start(Block* block);
  uint32_t location() const { return location_; }
  void set_location(uint32_t location) { location_ = location; }

  Value Emit(Inst model, std::span<const Value> operands);
  Value Emit(const Inst& model, std::initializer_list<Value> operands) {
    return Emit(model, std::span(operands));
  }
  Value Emit(Op op, unsigned bits, std::initializer_list<Value> operands, uint64_t immediate = 0) {
    return Emit({.op = op, .bits = static_cast<uint8_t>(bits), .immediate = immediate}, operands);
  }
  /// Emits instructions, but no blocks, just ahead of the terminator of `block`.
  void EmitAtEnd(Block* block, const std::function<void()>& emit);
  /// Moves an existing instruction here as it is.
  void Append(Inst* inst);

  Value Const(unsigned bits, uint64_t value) {
    return function_.Leaf(Op::kConstant, bits, value & Mask(bits));
  }
  Value U32(uint64_t value) { return Const(32, value); }
  Value U64(uint64_t value) { return Const(64, value); }
  Value Bool(bool value) { return Const(1, value ? 1 : 0); }
  Value Like(Value model, uint64_t value) { return Const(model->bits, value); }
  Value Address(Variable* variable) { return function_.Leaf(Op::kAddress, 64, 0, variable); }

  Value Binary(Op op, Value a, Value b) {
    return Emit(op, IsIntegerCompare(op) || IsFloatCompare(op) ? 1 : a->bits, {a, b});
  }
  Value Binary(Op op, Value a, uint64_t b) { return Binary(op, a, Like(a, b)); }
  Value Add(Value a, auto b) { return Binary(Op::kAdd, a, Operand(a, b)); }
  Value Sub(Value a, auto b) { return Binary(Op::kSub, a, Operand(a, b)); }
  Value Mul(Value a, auto b) { return Binary(Op::kMul, a, Operand(a, b)); }
  Value And(Value a, auto b) { return Binary(Op::kAnd, a, Operand(a, b)); }
  Value Or(Value a, auto b) { return Binary(Op::kOr, a, Operand(a, b)); }
  Value Xor(Value a, auto b) { return Binary(Op::kXor, a, Operand(a, b)); }
  Value Shl(Value a, auto b) { return Binary(Op::kShl, a, Operand(a, b)); }
  Value LShr(Value a, auto b) { return Binary(Op::kLShr, a, Operand(a, b)); }
  Value AShr(Value a, auto b) { return Binary(Op::kAShr, a, Operand(a, b)); }
  Value PtrAdd(Value a, auto b) { return Binary(Op::kPtrAdd, a, Operand(a, b)); }
  Value Eq(Value a, auto b) { return Binary(Op::kEq, a, Operand(a, b)); }
  Value Ne(Value a, auto b) { return Binary(Op::kNe, a, Operand(a, b)); }
  Value ULt(Value a, auto b) { return Binary(Op::kULt, a, Operand(a, b)); }
  Value ULe(Value a, auto b) { return Binary(Op::kULe, a, Operand(a, b)); }
  Value SLt(Value a, auto b) { return Binary(Op::kSLt, a, Operand(a, b)); }
  Value Less(bool is_signed, Value a, Value b) { return is_signed ? SLt(a, b) : ULt(a, b); }
  Value Min(bool is_signed, Value a, Value b) { return Select(Less(is_signed, b, a), b, a); }
  Value Max(bool is_signed, Value a, Value b) { return Select(Less(is_signed, a, b), b, a); }
  Value Not(Value a) { return Xor(a, ~uint64_t{0}); }
  Value Negate(Value a) { return Sub(Like(a, 0), a); }
  Value Select(Value condition, Value a, Value b) {
    return Emit(Op::kSelect, a->bits, {condition, a, b});
  }
  /// The choice at `index`, or the first if there is none.
  Value Pick(Value index, std::span<const Value> choices);

  /// Extends or truncates.
  Value Resize(Value a, unsigned bits, bool is_signed = false);
  Value Extract(Value a, unsigned shift, unsigned bits) {
    return Emit(Op::kExtract, bits, {a}, shift);
  }
  /// `low` may be null, which stands for no bits.
  Value Concat(Value low, Value high) {
    return low == nullptr ? high : Emit(Op::kConcat, low->bits + high->bits, {low, high});
  }

  Value ToAddress(Value pointer) { return Emit(Op::kToAddress, module().pointer_bits, {pointer}); }
  Value ToPointer(Value address, Space space) {
    return Emit(Op::kToPointer, 64, {address}, static_cast<uint64_t>(space));
  }

  Value Load(Value address, unsigned bits, Access access);
  /// Loads global memory that nothing writes while the kernel runs.
  Value LoadInvariant(Value address, unsigned bits);
  void Store(Value address, Value value, Access access);
  /// `operands` are those that follow the semantics in SPIR-V.
  Value Atomic(spv::Op op, unsigned bits, Value address, Space space,
               std::span<const Value> operands);
  void Copy(Value target, Access target_access, Value source, Access source_access, Value size);
  /// A work-group barrier that orders local and global memory.
  void GroupBarrier();
  Value Call(Function* callee, std::span<const Value> arguments);
  Value Call(Function* callee, std::initializer_list<Value> arguments) {
    return Call(callee, std::span(arguments));
  }
  Value ReadSlot(uint32_t slot, unsigned bits) { return Emit(Op::kSlotRead, bits, {}, slot); }
  void WriteSlot(uint32_t slot, Value value) { Emit(Op::kSlotWrite, 0, {value}, slot); }

  /// A phi of the current block, which must hold nothing but phis so far.
  Inst* Phi(unsigned bits, std::span<const Value> incoming = {});
  void Branch(Block* target);
  void CondBranch(Value condition, Block* if_true, Block* if_false);
  void Switch(Value selector, Block* otherwise, std::span<const std::pair<uint64_t, Block*>> cases);
  void Return(std::span<const Value> results = {}) { Emit({.op = Op::kReturn}, results); }

  void If(Value condition, const std::function<void()>& then);
  /// Both arms return a value of one width, or both return null.
  Value IfElse(Value condition, const std::function<Value()>& then,
               const std::function<Value()>& otherwise);
  /// Runs `step` at least once. It updates the state and returns whether to go round again.
  /// Returns the final state.
  Values DoWhile(Values state, const std::function<Value(Values&)>& step);
  /// for (i = begin; i < end; i += stride), unsigned.
  void For(Value begin, Value end, Value stride, const std::function<void(Value)>& body);

 private:
  static Value Operand(Value, Value value) { return value; }
  Value Operand(Value model, uint64_t value) { return Like(model, value); }
  Value Operand(Value model, int value) { return Like(model, static_cast<uint64_t>(value)); }
  Value Operand(Value model, unsigned value) { return Like(model, value); }
  void Link(Block* target);

  Function& function_;
  Block* block_ = nullptr;
  uint32_t location_ = 0;
};

/// Rebuilds every block in order. `lower` sees each instruction that is not a terminator, with its
/// operands resolved and the builder where the instruction stood. It returns the instruction to
/// keep it; otherwise it emits what takes its place, which may add blocks, and returns the new
/// value or null.
void Rewrite(Function& function, const std::function<Value(Builder&, Inst*)>& lower);
/// Likewise, but `lower` sees only these ops, and a function without them costs nothing.
void Rewrite(Function& function, std::initializer_list<Op> ops,
             const std::function<Value(Builder&, Inst*)>& lower);

/// Emits instructions, but no blocks, ahead of everything else in the function.
void EmitAtEntry(Function& function, const std::function<void(Builder&)>& emit);

/// Points every operand at the value that replaced it.
void ResolveOperands(Function& function);

}  // namespace clprintf2vk::ir

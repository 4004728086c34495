#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <span>
#include <string_view>
#include <vector>

#include "translator/spirv/editor.h"

namespace clprintf2vk::spirv {

inline constexpr std::string_view kDebugPrintfSet = "NonSemantic.DebugPrintf";
inline constexpr uint32_t kDebugPrintfOpcode = 1;

class Code;

/// An unsigned integer of 32 or 64 bits, or a bool, in code that is being built. Each operator
/// appends an instruction. C++ leaves the order of operands open, so an expression may hold only
/// one chain of them: that keeps the output the same under every compiler.
struct CodeValue {
  static constexpr uint32_t kBool = 1;

  Code* code = nullptr;
  Id id = 0;
  uint32_t bits = 32;

  /// A constant of this value's type.
  CodeValue Like(uint64_t value) const;
  CodeValue Apply(spv::Op op, CodeValue other) const;
  CodeValue Compare(spv::Op op, CodeValue other) const;
  /// Zero-extends or truncates. A bool gives 0 or 1.
  CodeValue Resize(uint32_t new_bits) const;
  /// Extends the low `count` bits to all of them.
  CodeValue Extend(uint32_t count, bool is_signed) const;
  struct Wide;
  /// The full product of two words.
  Wide MultiplyWide(CodeValue other) const;
  CodeValue Min(uint64_t limit) const;
  /// The difference, or 0 if `other` is larger.
  CodeValue Excess(auto other) const {
    const CodeValue operand = Operand(other);
    return (*this < operand).Select(0, *this - operand);
  }
  CodeValue ShiftRightSigned(uint32_t count) const {
    return Apply(spv::Op::OpShiftRightArithmetic, Like(count));
  }
  /// For a bool.
  CodeValue Select(CodeValue if_true, CodeValue if_false) const;
  CodeValue Select(CodeValue if_true, uint32_t if_false) const;
  CodeValue Select(uint32_t if_true, CodeValue if_false) const;
  CodeValue Select(uint32_t if_true, uint32_t if_false) const;

  CodeValue operator+(auto other) const { return Apply(spv::Op::OpIAdd, Operand(other)); }
  CodeValue operator-(auto other) const { return Apply(spv::Op::OpISub, Operand(other)); }
  CodeValue operator*(auto other) const { return Apply(spv::Op::OpIMul, Operand(other)); }
  CodeValue operator/(auto other) const { return Apply(spv::Op::OpUDiv, Operand(other)); }
  CodeValue operator%(auto other) const { return Apply(spv::Op::OpUMod, Operand(other)); }
  CodeValue operator<<(auto other) const {
    return Apply(spv::Op::OpShiftLeftLogical, Operand(other));
  }
  CodeValue operator>>(auto other) const {
    return Apply(spv::Op::OpShiftRightLogical, Operand(other));
  }
  CodeValue operator&(auto other) const {
    return Apply(bits == kBool ? spv::Op::OpLogicalAnd : spv::Op::OpBitwiseAnd, Operand(other));
  }
  CodeValue operator|(auto other) const {
    return Apply(bits == kBool ? spv::Op::OpLogicalOr : spv::Op::OpBitwiseOr, Operand(other));
  }
  CodeValue operator<(auto other) const { return Compare(spv::Op::OpULessThan, Operand(other)); }
  CodeValue operator>=(auto other) const {
    return Compare(spv::Op::OpUGreaterThanEqual, Operand(other));
  }
  CodeValue operator-() const;
  /// For a bool.
  CodeValue operator!() const;
  CodeValue Equals(auto other) const { return Compare(spv::Op::OpIEqual, Operand(other)); }
  CodeValue IsNonZero() const { return Compare(spv::Op::OpINotEqual, Like(0)); }

 private:
  CodeValue Operand(CodeValue value) const { return value; }
  CodeValue Operand(uint64_t value) const { return Like(value); }
};

struct CodeValue::Wide {
  CodeValue low;
  CodeValue high;
};

/// Appends instructions to a function body. An Id is a 32-bit unsigned value unless a type is
/// given. A CodeValue knows its width, and so can be combined with operators.
class Code {
 public:
  Code(Editor& module, Words& body) : module_(module), body_(body) {}
  /// Starts a body of its own.
  explicit Code(Editor& module) : Code(module, own_body_) {}
  Code(const Code&) = delete;  // Values point at their code.

  Editor& module() const { return module_; }
  Words& words() const { return body_; }

  /// Appends an instruction that has a result.
  Id Value(spv::Op op, Id type, std::span<const uint32_t> operands);
  Id Value(spv::Op op, Id type, std::initializer_list<uint32_t> operands) {
    return Value(op, type, std::span(operands));
  }
  void Effect(spv::Op op, std::initializer_list<uint32_t> operands) { Append(body_, op, operands); }

  Id Constant(uint32_t value) { return module_.Uint(value); }
  Id Uint(spv::Op op, std::initializer_list<uint32_t> operands) {
    return Value(op, module_.UintType(), operands);
  }
  Id Bool(spv::Op op, std::initializer_list<uint32_t> operands) {
    return Value(op, module_.BoolType(), operands);
  }
  Id Add(Id left, Id right) { return Uint(spv::Op::OpIAdd, {left, right}); }
  /// `value` plus a literal.
  Id Plus(Id value, uint32_t addend) { return addend == 0 ? value : Add(value, Constant(addend)); }
  Id Select(Id condition, Id yes, Id no) { return Uint(spv::Op::OpSelect, {condition, yes, no}); }
  Id Load(Id pointer) { return Uint(spv::Op::OpLoad, {pointer}); }
  void Store(Id pointer, Id value) { Effect(spv::Op::OpStore, {pointer, value}); }
  /// A 64-bit integer from its halves.
  Id Pair(Id low, Id high);

  /// The unsigned type of this width, or bool for CodeValue::kBool.
  Id Type(uint32_t bits);
  Id VectorType(uint32_t words);
  CodeValue Number(uint64_t value, uint32_t bits = 32);
  CodeValue Extract(Id composite, uint32_t index);
  /// Two words as one 64-bit value.
  CodeValue Join(CodeValue low, CodeValue high);
  Id AsFloat(CodeValue bits);
  /// The bits of `value` * `scale` in float arithmetic.
  CodeValue ToFloatBits(CodeValue value, float scale = 1);

  /// The ballot of the lanes that run this code, as four words.
  Id ActiveLanes();

  /// Calls a function that returns nothing.
  void Call(Id function, std::span<const Id> arguments = {});
  void Call(Id function, std::initializer_list<Id> arguments) {
    Call(function, std::span(arguments));
  }
  void DebugPrintf(std::string_view format, std::span<const Id> operands);

  // These end the current block, so they are for generated functions only.
  void If(Id condition, const std::function<void()>& then);
  /// Runs `body` with each index below `count`, which is at least 1, in a loop that is not
  /// unrolled.
  void Repeat(uint32_t count, const std::function<void(CodeValue index)>& body);
  void While(const std::function<Id()>& condition, const std::function<void()>& body);

  /// Appends to `out` a function that has this code as its body and takes the 32-bit `parameters`,
  /// and returns its id. The function returns `result`, unless that is 0.
  Id Define(Words& out, std::span<const Id> parameters, Id result = 0, Id result_type = 0);
  /// Adds a 32-bit parameter to the function that Finish will make.
  CodeValue AddParameter();
  /// Defines a function that takes the added parameters.
  Id Finish(Words& out, Id result = 0, Id result_type = 0) {
    return Define(out, parameters_, result, result_type);
  }

 private:
  Editor& module_;
  Words own_body_;
  Words& body_;
  std::vector<Id> parameters_;
  Id word_type_ = 0;
};

}  // namespace clprintf2vk::spirv

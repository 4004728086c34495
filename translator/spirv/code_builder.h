#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <vector>

#include "translator/spirv/code.h"

namespace clprintf2vk {

class CodeBuilder;

/// An unsigned integer of 32 or 64 bits, or a bool, in code that is being built. Each operator
/// appends an instruction. C++ leaves the order of operands open, so an expression may hold only
/// one chain of them: that keeps the output the same under every compiler.
struct CodeValue {
  static constexpr uint32_t kBool = 1;

  CodeBuilder* code = nullptr;
  spirv::Id id = 0;
  uint32_t bits = 32;

  /// A constant of this value's type.
  CodeValue Like(uint64_t value) const;
  CodeValue Apply(spv::Op op, CodeValue other) const;
  CodeValue Compare(spv::Op op, CodeValue other) const;
  /// Zero-extends or truncates. A bool gives 0 or 1.
  CodeValue Resize(uint32_t new_bits) const;
  /// Extends the low `count` bits to all of them.
  CodeValue Extend(uint32_t count, bool is_signed) const;
  CodeValue Min(uint64_t limit) const;
  /// For a bool.
  CodeValue Select(CodeValue if_true, CodeValue if_false) const;
  CodeValue Select(uint32_t if_true, uint32_t if_false) const;

  CodeValue operator+(auto other) const { return Apply(spv::Op::OpIAdd, Operand(other)); }
  CodeValue operator-(auto other) const { return Apply(spv::Op::OpISub, Operand(other)); }
  CodeValue operator*(auto other) const { return Apply(spv::Op::OpIMul, Operand(other)); }
  CodeValue operator/(auto other) const { return Apply(spv::Op::OpUDiv, Operand(other)); }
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
  CodeValue Equals(auto other) const { return Compare(spv::Op::OpIEqual, Operand(other)); }
  CodeValue IsNonZero() const { return Compare(spv::Op::OpINotEqual, Like(0)); }

 private:
  CodeValue Operand(CodeValue value) const { return value; }
  CodeValue Operand(uint64_t value) const { return Like(value); }
};

/// Code whose values know their width, and so can be combined with operators.
class CodeBuilder : public spirv::Code {
 public:
  explicit CodeBuilder(spirv::Editor& module) : Code(module, words_) {}
  CodeBuilder(const CodeBuilder&) = delete;  // Values point at their builder.

  spirv::Id Type(uint32_t bits);
  spirv::Id VectorType(uint32_t words);
  CodeValue Number(uint64_t value, uint32_t bits = 32);
  CodeValue Extract(spirv::Id vector, uint32_t index);
  /// Two words as one 64-bit value.
  CodeValue Join(CodeValue low, CodeValue high);
  spirv::Id AsFloat(CodeValue bits);
  /// The bits of the float nearest to `value` * `scale`, which must be a power of two.
  CodeValue ToFloatBits(CodeValue value, float scale = 1);

  /// Adds a 32-bit parameter to the function that Finish will make.
  CodeValue AddParameter();
  /// Appends to `out` a function with this code as its body, and returns its id. It returns
  /// nothing, one word, or a vector of words.
  spirv::Id Finish(std::initializer_list<CodeValue> results, spirv::Words& out);

 private:
  spirv::Words words_;
  std::vector<spirv::Id> parameters_;
  spirv::Id word_type_ = 0;
};

}  // namespace clprintf2vk

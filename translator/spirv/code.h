#pragma once

#include <functional>
#include <initializer_list>
#include <span>

#include "translator/spirv/editor.h"

namespace clprintf2vk::spirv {

inline constexpr std::string_view kDebugPrintfSet = "NonSemantic.DebugPrintf";
inline constexpr uint32_t kDebugPrintfOpcode = 1;

/// Appends instructions to a function body. Values are 32-bit unsigned unless a type is given.
class Code {
 public:
  Code(Editor& module, Words& body) : module_(module), body_(body) {}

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
  void While(const std::function<Id()>& condition, const std::function<void()>& body);

  /// Appends to `out` a function that has this code as its body and takes the 32-bit `parameters`,
  /// and returns its id. The function returns `result`, unless that is 0.
  Id Define(Words& out, std::span<const Id> parameters, Id result = 0, Id result_type = 0);

 private:
  Editor& module_;
  Words& body_;
};

}  // namespace clprintf2vk::spirv

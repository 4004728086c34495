#pragma once

#include <functional>
#include <initializer_list>
#include <span>
#include <vector>

#include "translator/spirv/editor.h"

namespace clprintf2vk::transport {

using spirv::Id;

void RemoveIf(spirv::Words& section,
              const std::function<bool(const spirv::Instruction&)>& unwanted);

/// Appends instructions to a function body. Values are 32-bit unsigned unless a type is given.
class Code {
 public:
  Code(spirv::Editor& module, spirv::Words& body) : module_(module), body_(body) {}

  Id Value(spv::Op op, Id type, std::span<const uint32_t> operands);
  Id Value(spv::Op op, Id type, std::initializer_list<uint32_t> operands) {
    return Value(op, type, std::span(operands));
  }
  void Effect(spv::Op op, std::initializer_list<uint32_t> operands) {
    spirv::Append(body_, op, operands);
  }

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

  /// Calls a function that returns nothing.
  void Call(Id function, std::span<const Id> arguments = {});
  void Call(Id function, std::initializer_list<Id> arguments) {
    Call(function, std::span(arguments));
  }
  void DebugPrintf(std::string_view format, std::span<const Id> operands);

  // These end the current block, so they are for generated functions only.
  void If(Id condition, const std::function<void()>& then);
  void While(const std::function<Id()>& condition, const std::function<void()>& body);

 private:
  spirv::Editor& module_;
  spirv::Words& body_;
};

/// Adds functions and variables to a module that has one entry point.
class Generator {
 public:
  using Body = std::function<void(Code&, std::span<const Id> parameters)>;

  explicit Generator(spirv::Editor& module) : module_(module) {}

  spirv::Editor& module() { return module_; }

  /// A function that takes 32-bit unsigned values and returns nothing.
  Id Function(size_t parameter_count, const Body& body);
  Id Variable(spv::StorageClass storage, Id type);
  /// A 32-bit unsigned variable of each invocation.
  Id PrivateWord(uint32_t initial = 0);
  /// Loads a built-in of 32-bit integers as unsigned, through the module's own variable if it has
  /// one.
  Id LoadBuiltIn(Code& code, spv::BuiltIn built_in, uint32_t components);

  /// Gives the entry point a new function, whose `body` is handed the old one to call, and lists
  /// the new variables in its interface. Call it last.
  void WrapEntryPoint(const std::function<void(Code&, Id original)>& body);

 private:
  Id Declare(spv::StorageClass storage, Id type, Id initializer);

  spirv::Editor& module_;
  std::vector<Id> interface_;
};

}  // namespace clprintf2vk::transport
